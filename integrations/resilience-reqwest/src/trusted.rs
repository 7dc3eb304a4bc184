//! The hosts that get the context's headers.

use reqwest::Url;

#[derive(Clone, Debug)]
pub(crate) struct TrustedHost {
    host: String,
    /// `None` is any port.
    port: Option<u16>,
}

impl TrustedHost {
    /// Reads `host` or `host:port` as a URL would, so that case and international names compare alike.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let url = Url::parse(&format!("http://{text}")).ok()?;
        // A URL forgets a port that is its scheme's default.
        let port = url.port().or(text.ends_with(":80").then_some(80));
        let host = url.host_str()?.to_owned();
        (!text.contains(['/', '*', '@', '?', '#'])).then_some(Self { host, port })
    }

    pub(crate) fn serves(&self, url: &Url) -> bool {
        url.host_str() == Some(&self.host)
            && self.port.is_none_or(|port| url.port_or_known_default() == Some(port))
    }
}
