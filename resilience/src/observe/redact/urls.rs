//! Leaves only the scheme, the host and the port of each URL in a text. Any other part may be a secret: bots
//! and webhooks have their token in the path.

/// What may stand around a URL in a sentence, and is kept.
const OPENERS: [char; 7] = ['(', '[', '{', '<', '"', '\'', '`'];
const CLOSERS: [char; 10] = [')', ']', '}', '>', '"', '\'', '`', ',', ';', ':'];

/// How reqwest leads up to the URL of a request, which ends at a `)`.
const BEFORE_REQUESTED: &str = "for url (";
/// In the `Debug` of a `Url`, the credentials, path and query stand between these.
const IN_DEBUG: (&str, &str) = (", cannot_be_a_base: ", " }");

pub(in crate::observe) fn without_url_secrets(text: &str) -> String {
    let text = without_debug_fields(&without_rejected_url(text));
    // Any character but a space may be part of a query, so a URL is taken to last until one.
    text.split_inclusive(char::is_whitespace).map(cleaned_word).collect()
}

/// What reqwest rejects for its scheme has no known shape: `user:password@host` passes for a scheme and a path.
fn without_rejected_url(text: &str) -> String {
    let Some((before, url)) = text.split_once(BEFORE_REQUESTED) else { return text.to_owned() };
    let has_scheme =
        url.split_once("://").is_some_and(|(scheme, _)| scheme.chars().all(is_in_scheme));
    let rest = if has_scheme {
        without_rejected_url(url)
    } else {
        url.rfind(')').map_or("", |end| &url[end..]).to_owned()
    };
    format!("{before}{BEFORE_REQUESTED}{rest}")
}

fn without_debug_fields(text: &str) -> String {
    let mut parts = text.split(IN_DEBUG.0);
    let first = parts.next().unwrap_or_default();
    let rests = parts.map(|fields| fields.find(IN_DEBUG.1).map_or("", |end| &fields[end..]));
    [first].into_iter().chain(rests).collect()
}

fn cleaned_word(word: &str) -> String {
    let end = word.trim_end().trim_end_matches(CLOSERS).len();
    // An IPv6 address ends in a bracket of its own.
    let end = end
        + usize::from(
            word[..end].contains("//[")
                && !word[..end].contains(']')
                && word[end..].starts_with(']'),
        );
    let start = end - word[..end].trim_start_matches(OPENERS).len();
    let (before, url, after) = (&word[..start], &word[start..end], &word[end..]);
    let (scheme, rest) = match url.split_once("://") {
        Some((scheme, rest)) if !is_url_without_scheme(scheme) => (&url[..scheme.len() + 3], rest),
        _ if is_url_without_scheme(url) => ("", url),
        _ => return word.to_owned(),
    };
    [before, scheme, host_and_port(rest), after].concat()
}

/// Such as `chat.example/bot1:token`, `localhost:8080/v1`, `/v1?key=token` and `user:password@db.example`.
fn is_url_without_scheme(word: &str) -> bool {
    let authority = authority_of(word);
    let has_query = word.split_once('?').is_some_and(|(_, query)| query.contains('='));
    let has_password = authority.rsplit_once('@').is_some_and(|(user, _)| user.contains(':'));
    has_query || has_password || (word.len() > authority.len() + 1 && is_surely_host(authority))
}

/// `url` starts after the scheme. Where a password cannot be told from the host, neither is shown.
fn host_and_port(url: &str) -> &str {
    let authority = authority_of(url);
    let host = authority.rsplit('@').next().unwrap_or(authority);
    // A URL that failed to parse may have a `/` or a `?` in its password, so that its host comes later.
    if authority.contains(':') && url[authority.len()..].contains('@') && !is_surely_host(host) {
        return "";
    }
    match host.rsplit_once(':') {
        Some((name, port)) if !host.ends_with(']') && port.parse::<u16>().is_err() => name,
        _ => host,
    }
}

fn authority_of(url: &str) -> &str {
    url.split(['/', '?', '#', '\\']).next().unwrap_or(url)
}

/// Not `src`, `v1.2` or `1.5`, which start paths and rates.
fn is_surely_host(authority: &str) -> bool {
    let name = match authority.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => authority,
    };
    let is_domain = name.rsplit_once('.').is_some_and(|(start, end)| {
        let is_in_name = |letter: char| letter.is_alphanumeric() || "-._".contains(letter);
        !start.is_empty()
            && start.chars().all(is_in_name)
            && end.len() > 1
            && end.chars().all(char::is_alphabetic)
    });
    is_domain
        || name == "localhost"
        || name.trim_matches(['[', ']']).parse::<std::net::IpAddr>().is_ok()
}

fn is_in_scheme(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "+-.".contains(letter)
}

#[cfg(test)]
mod tests {
    use super::without_url_secrets;

    #[test]
    fn only_the_scheme_the_host_and_the_port_stay() {
        for (text, expected) in [
            ("for url (http://a.test/bot1:S3/send?key=S3)", "for url (http://a.test)"),
            ("(https://a.test?k=S3)x&b=S3): reset", "(https://a.test): reset"),
            ("\"http://me:S3@a.test:80/#S3\", then", "\"http://a.test:80\", then"),
            ("url=https://a.test/S3", "url=https://a.test"),
            ("postgres://me:S3/?S3@db.test/shop failed", "postgres:// failed"),
            ("postgres://me:53/S3@db/shop", "postgres://"),
            ("http://a.test:80/users/S3@S3.test", "http://a.test:80"),
            ("redis://:S3@S3@[::1]:6379", "redis://[::1]:6379"),
            ("(http://[::1]) (http://[::1]/S3)", "(http://[::1]) (http://[::1])"),
            ("a://S3@one b://two?S3\nc://é?é", "a://one b://two\nc://é"),
            ("http://proxy/http://me:S3@a.test/?S3", "http://proxy"),
            (
                "builder error for url (me:S3 S3@a.test/S3): bad scheme",
                "builder error for url (): bad scheme",
            ),
            ("for url (localhost:80/S3?next=http://S3)", "for url ()"),
            ("GET a.test/S3?next=http://S3 and 10.0.0.1:80/S3", "GET a.test and 10.0.0.1:80"),
            ("dialing me:S3@db.test failed", "dialing db.test failed"),
            (
                "Url { scheme: \"https\", cannot_be_a_base: false, username: \"S3\", path: \"/S3\" }, source: x",
                "Url { scheme: \"https\" }, source: x",
            ),
            ("Why? See me@a.test, src/main.rs, ./a.toml or v1.2/x at 1.5/s", ""),
            ("://", ""),
        ] {
            let expected = if expected.is_empty() { text } else { expected };
            assert_eq!(without_url_secrets(text), expected);
        }
    }

    #[test]
    fn no_text_around_a_url_lets_its_path_through() {
        let pieces = Vec::from_iter(
            "for url (|://|http|:|@|/|?|=|[|]|(|)|é|\"| |a.test|, cannot_be_a_base: ".split('|'),
        );
        let mut random = fastrand::Rng::with_seed(38);
        for _ in 0..20_000 {
            let [before, after] = [(); 2].map(|()| {
                String::from_iter([(); 5].map(|()| pieces[random.usize(..pieces.len())]))
            });
            let text = format!("{before} https://me:S3@a.test/S3?S3{after}");
            assert!(!without_url_secrets(&text).contains("S3"), "{text}");
        }
    }
}
