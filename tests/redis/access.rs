//! The README's advice on ACLs and TLS.

use crate::server::{RedisServer, free_port};
use crate::{call_now, fixed, given_client, own_process, stored, succeeds, until};
use std::process::Command;

const README: &str = include_str!("../../integrations/resilience-redis/README.md");

#[tokio::test]
async fn the_readmes_acl_is_enough_and_one_without_time_is_named() {
    let server = RedisServer::start();
    let client = redis::Client::open(server.url().replace("//", "//quota:secret@") + "/2").unwrap();
    server.run::<()>("ACL SETUSER quota on >secret ~* +@scripting +@read +@write +@connection");
    let quota = fixed(client, "api", 100);
    call_now(&quota, 1).await.unwrap();
    assert!(quota.status().error.unwrap().contains("TIME must be allowed"));

    let advice = README.lines().find(|line| line.starts_with("ACL SETUSER quota")).unwrap();
    server.run::<()>("ACL DELUSER quota");
    server.run::<()>(advice);
    server.run::<()>("SCRIPT FLUSH");
    until(|| quota.status().connected).await;
}

/// Runs this test in a process of its own against a server with TLS, whose certificate that process trusts.
fn over_tls() -> RedisServer {
    let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
    let [certificate, key] =
        ["certificate", "key"].map(|name| folder.path().join(name).display().to_string());
    let making = format!(
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -out {certificate} -keyout {key} \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    );
    succeeds(Command::new("openssl").args(making.split_whitespace()));
    let server = RedisServer::start_with(&format!(
        "--tls-port {port} --tls-cert-file {certificate} --tls-key-file {key} --tls-auth-clients no"
    ));
    succeeds(own_process(&format!("rediss://127.0.0.1:{port}")).env("SSL_CERT_FILE", certificate));
    server
}

/// The features that the README asks for are in `Cargo.toml`.
#[tokio::test]
async fn tls_works_as_the_readme_says() {
    let Some(client) = given_client() else {
        return assert_eq!(stored(&over_tls())[1].round(), 40.0);
    };
    call_now(&fixed(client, "api", 100), 60).await.unwrap();
}

#[tokio::test]
async fn a_panic_in_rustls_is_an_outage() {
    let Some(client) = given_client() else { return assert!(stored(&over_tls()).is_empty()) };
    // With the `ring` feature there is always a provider, but rustls also panics at one without ciphers.
    #[expect(deprecated, reason = "the other provider takes long to build")]
    let mut provider = rustls::crypto::ring::default_provider();
    provider.cipher_suites.clear();
    provider.install_default().unwrap();
    let quota = fixed(client, "api", 100);
    call_now(&quota, 1).await.unwrap();
    assert!(quota.status().error.unwrap().contains("panicked"));
}
