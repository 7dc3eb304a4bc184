//! A user's package outside the workspace, and what it costs to build.

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Clone, Copy, PartialEq)]
pub enum Platform {
    Host,
    CortexM4,
}

const THUMB: &str = "thumbv7em-none-eabihf";

pub struct Package {
    folder: PathBuf,
    platform: Platform,
}

impl Package {
    /// `features` are those of this crate, as keys of a manifest.
    pub fn new(name: &str, platform: Platform, features: &str) -> Self {
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("weight").join(name);
        fs::create_dir_all(&folder).unwrap();
        let keys = format!("path = '{}/resilience', {features}", checkout.display());
        let manifest = include_str!("package/manifest.toml");
        let manifest = manifest.replace("path = 'CHECKOUT'", keys.trim_end_matches([',', ' ']));
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        for file in ["Cargo.lock", ".ci/targets/memory.x"].map(|file| checkout.join(file)) {
            fs::copy(&file, folder.join(file.file_name().unwrap())).unwrap();
        }
        Self { folder, platform }
    }

    pub fn write(&self, functions: &str) {
        let main = match self.platform {
            Platform::Host => include_str!("package/host.rs"),
            Platform::CortexM4 => include_str!("package/firmware.rs"),
        };
        let program = [main, include_str!("package/request.rs"), functions].concat();
        fs::write(self.folder.join("main.rs"), program).unwrap();
    }

    pub fn clean(&self) {
        run(&mut self.cargo(&["clean"]));
    }

    /// Without incremental compilation.
    pub fn cpu_seconds(&self, arguments: &[&str]) -> f64 {
        cpu_seconds(self.cargo(arguments).env("CARGO_INCREMENTAL", "0"))
    }

    /// The CPU time of an incremental debug build, after a change to the first body.
    pub fn rebuild_after_edit(&self, functions: &str) -> f64 {
        let build = |functions: &str| {
            self.write(functions);
            cpu_seconds(self.cargo(&["build"]).env("CARGO_INCREMENTAL", "1"))
        };
        let edited = functions.replacen("length - skip", "length * skip", 1);
        assert_ne!(edited, functions);
        build(functions);
        build(&edited)
    }

    /// The bytes of code and data in a program that is optimized for size.
    pub fn code_size(&self) -> f64 {
        let (mut cargo, mut program) =
            (self.cargo(&["build", "--release"]), self.folder.join("target"));
        if self.platform == Platform::CortexM4 {
            // With `rust-src`, this needs no build of `core` for the target.
            cargo.args(["--target", THUMB, "-Zbuild-std=core"]).env("RUSTC_BOOTSTRAP", "1");
            cargo.env("RUSTFLAGS", "-C link-arg=-Tlink.x");
            program.push(THUMB);
        }
        run(&mut cargo);
        let table = run(Command::new("size").arg(program.join("release/app")));
        let text_and_data = table.lines().nth(1).unwrap().split_whitespace().take(2);
        text_and_data.map(|bytes| bytes.parse::<f64>().unwrap()).sum()
    }

    fn cargo(&self, arguments: &[&str]) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(arguments).current_dir(&self.folder);
        cargo.env("CARGO_TARGET_DIR", self.folder.join("target"));
        cargo
    }
}

fn cpu_seconds(cargo: &mut Command) -> f64 {
    let used = || {
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap();
        (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6
    };
    let before = used();
    assert!(run(cargo).contains("app v"), "nothing was rebuilt");
    used() - before
}

/// Gives all that the command has printed.
fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{printed}");
    printed
}
