//! Reads the dependencies' settings from a file, at the start and whenever it changes.

use resilience::{Dependency, DependencyConfig};
use std::error::Error;
use std::path::PathBuf;
use std::sync::Mutex;

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    stock: DependencyConfig,
    prices: DependencyConfig,
}

pub struct Settings {
    pub stock: Dependency,
    pub prices: Dependency,
    path: PathBuf,
    /// Why the file as it is now is not in force.
    problem: Mutex<Option<String>>,
}

impl Settings {
    pub fn load(path: PathBuf) -> Result<Self, String> {
        let File { stock, prices } = read(&path)?;
        let (stock, prices) = (Dependency::new("stock", stock), Dependency::new("prices", prices));
        Ok(Self { stock, prices, path, problem: Mutex::default() })
    }

    /// The whole file is read before any of it is applied, so a mistake leaves the old settings.
    pub fn reload(&self) {
        let applied = read(&self.path).map(|file| {
            self.stock.reconfigure(file.stock);
            self.prices.reconfigure(file.prices);
        });
        *self.problem.lock().unwrap() = applied.err();
    }

    pub fn problem(&self) -> Option<String> {
        self.problem.lock().unwrap().clone()
    }
}

fn read(path: &std::path::Path) -> Result<File, String> {
    let parse =
        || -> Result<File, Box<dyn Error>> { Ok(toml::from_str(&std::fs::read_to_string(path)?)?) };
    parse().map_err(|error| format!("{}: {error}", path.display()))
}
