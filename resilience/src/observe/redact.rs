//! Takes the secrets out of the URLs in a text: their credentials, query and fragment.

const AFTER_SCHEME: &str = "://";
/// What may follow a URL in a sentence, and is kept.
const CLOSERS: [char; 9] = [')', ']', '}', '>', '"', '\'', ',', ';', ':'];

pub(super) fn without_url_secrets(text: &str) -> String {
    let (mut clean, mut rest) = (String::new(), text);
    while let Some(at) = rest.find(AFTER_SCHEME) {
        let (before, after) = rest.split_at(at + AFTER_SCHEME.len());
        clean.push_str(before);
        // Any character but a space may be part of a query, so the URL is taken to last until one.
        let (url, later) = after.split_at(after.find(char::is_whitespace).unwrap_or(after.len()));
        let url = without_credentials(url);
        rest = match url.split_once(['?', '#']) {
            // A path may hold another URL.
            None => &after[after.len() - later.len() - url.len()..],
            Some((public, secret)) => {
                clean.push_str(
                    &public
                        .split(AFTER_SCHEME)
                        .map(without_credentials)
                        .collect::<Vec<_>>()
                        .join(AFTER_SCHEME),
                );
                clean.push_str(&secret[secret.trim_end_matches(CLOSERS).len()..]);
                later
            }
        };
    }
    clean + rest
}

/// `url` starts after the scheme.
fn without_credentials(url: &str) -> &str {
    let authority = url.split(['/', '?', '#']).next().unwrap_or(url);
    let port = authority.rsplit_once(':').map(|(_, port)| port.trim_end_matches(CLOSERS));
    // A URL that failed to parse may have a `/` in its password, which then looks like a bad port.
    let has_bad_port =
        !authority.contains(['@', '[']) && port.is_some_and(|port| port.parse::<u16>().is_err());
    let searched = if has_bad_port { url } else { authority };
    searched.rfind('@').map_or(url, |at| &url[at + 1..])
}

#[cfg(test)]
mod tests {
    use super::without_url_secrets;

    #[test]
    fn credentials_queries_and_fragments_go_and_the_rest_stays() {
        for (text, expected) in [
            ("for url (http://a.test/x?key=S3)", "for url (http://a.test/x)"),
            ("(https://a.test?k=S3)x&b=S3): reset", "(https://a.test): reset"),
            ("\"http://me:S3@a.test:80/#S3\", then", "\"http://a.test:80/\", then"),
            ("postgres://me:S3/?S3@db.test/shop failed", "postgres://db.test/shop failed"),
            ("redis://:S3@S3@[::1]:6379", "redis://[::1]:6379"),
            ("a://S3@one b://two?S3\nc://é?é", "a://one b://two\nc://é"),
            ("http://proxy/http://me:S3@a.test/?S3", "http://proxy/http://a.test/"),
            ("http://proxy/http://me:S3@a.test/", "http://proxy/http://a.test/"),
            ("http://a.test:80/@me failed. Why? See me@a.test", ""),
            ("://", ""),
        ] {
            let expected = if expected.is_empty() { text } else { expected };
            assert_eq!(without_url_secrets(text), expected);
        }
    }
}
