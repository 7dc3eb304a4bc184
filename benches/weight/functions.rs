//! The functions that are measured, as source text.

/// What is put on each function.
#[derive(Clone, Copy)]
pub enum Style {
    Plain,
    Readme,
    Dependency,
    Backon,
    /// backon, where it has no default timer.
    BackonWithSleep,
    Instrument,
}

const README: &str = "#[resilience::resilient(retries = 5, backoff = exponential(100ms, 10s), jitter, retry_on = is_retryable)]";
const DEPENDENCY: &str = "#[resilience::resilient(dependency = SERVICE, retry_on = is_retryable)]";
const SERVICE: &str = "static SERVICE: std::sync::LazyLock<resilience::Dependency> =
    std::sync::LazyLock::new(|| resilience::Dependency::new(\"service\", Default::default()));
    impl From<resilience::Error> for Failure { fn from(_: resilience::Error) -> Self { Self(0) } }";
const BACKON: &str = "backon::ExponentialBuilder::new().with_min_delay(Duration::from_millis(100))
    .with_max_delay(Duration::from_secs(10)).with_max_times(5).with_jitter()";

impl Style {
    /// The feature of the package that brings in its library.
    pub fn library(self) -> &'static str {
        match self {
            Self::Plain => "",
            Self::Readme | Self::Dependency => "resilience",
            Self::Backon | Self::BackonWithSleep => "backon",
            Self::Instrument => "tracing",
        }
    }

    /// `count` functions, each of which makes a request and then computes for the rest of its `lines`.
    /// `all` lists them.
    pub fn functions(self, count: usize, lines: usize) -> String {
        let prelude = match self {
            Self::Dependency => SERVICE,
            Self::Backon | Self::BackonWithSleep => {
                "use {backon::Retryable, core::time::Duration};"
            }
            _ => "",
        };
        let functions = String::from_iter((0..count).map(|number| self.function(number, lines)));
        let names = String::from_iter((0..count).map(|number| format!("call!(read{number}),")));
        format!("{prelude}\n{functions}\nfn all() -> [Call; {count}] {{ [{names}] }}\n")
    }

    fn function(self, number: usize, lines: usize) -> String {
        let signature =
            format!("async fn read{number}(path: &str, skip: usize) -> Result<usize, Failure>");
        let work = "let length = length.wrapping_add(path.len()).max(skip);\n".repeat(lines - 1);
        let body =
            format!("let length = request(path).await?;\n{work}Ok(length - skip + {number})");
        let sleeper = if let Self::BackonWithSleep = self { ".sleep(sleep)" } else { "" };
        match self {
            Self::Plain => format!("{signature} {{ {body} }}\n"),
            Self::Readme => format!("{README} {signature} {{ {body} }}\n"),
            Self::Dependency => format!("{DEPENDENCY} {signature} {{ {body} }}\n"),
            Self::Instrument => format!("#[tracing::instrument] {signature} {{ {body} }}\n"),
            Self::Backon | Self::BackonWithSleep => format!(
                "{signature} {{ (|| async {{ {body} }}).retry({BACKON}){sleeper}.when(is_retryable).await }}\n"
            ),
        }
    }
}
