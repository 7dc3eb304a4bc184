//! Three times their capacity for a real PostgreSQL, a real nginx and a real axum server, on the real clock.
//! It needs `nginx`, and a PostgreSQL at `DATABASE_URL`.

use axum::Router;
use resilience::{Dependency, DependencyConfig, resilient};
use resilience_tower::ShedLayer;
use std::error::Error;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};

type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

/// Each server can serve 50 requests a second.
const CAPACITY: u32 = 50;
const WORKERS: u32 = 4;
const WORK: Duration = Duration::from_millis(1000 * WORKERS as u64 / CAPACITY as u64);
/// Each phase's seconds and calls a second. The second and the fourth are scored.
const PHASES: [(u32, u32); 4] =
    [(60, 3 * CAPACITY), (40, 3 * CAPACITY), (60, CAPACITY / 2), (20, CAPACITY / 2)];

/// Prints the row of one server. `call` is given the call's number.
async fn row<F>(name: &str, call: impl Fn(usize) -> F)
where
    F: Future<Output = Outcome> + Send + 'static,
{
    let (mut at, mut number, mut phases) = (Instant::now(), 0, Vec::new());
    for (seconds, per_second) in PHASES {
        let mut calls = JoinSet::new();
        for _ in 0..seconds * per_second {
            (at, number) = (at + Duration::from_secs(1) / per_second, number + 1);
            sleep_until(at).await;
            let call = call(number);
            calls.spawn(async move { call.await.ok().map(|()| at.elapsed()) });
        }
        phases.push(calls);
    }
    let [_, overload, _, afterwards] = <[_; 4]>::try_from(phases).unwrap();
    let mut times = Vec::from_iter(overload.join_all().await.into_iter().flatten());
    times.sort();
    let share = 100.0 * times.len() as f64 / f64::from(PHASES[1].0 * CAPACITY);
    let median = times.get(times.len() / 2).copied().unwrap_or_default();
    let failed = afterwards.join_all().await.iter().filter(|time| time.is_none()).count();
    println!("| {name} | {share:.0}% | {median:.1?} | {failed} |");
}

#[resilient(dependency = database)]
async fn query(database: Dependency, connection: Arc<tokio_postgres::Client>) -> Outcome {
    Ok(connection.batch_execute(&format!("SELECT pg_sleep({})", WORK.as_secs_f64())).await?)
}

#[resilient(dependency = server)]
async fn get_with_dependency(server: Dependency, client: reqwest::Client, url: String) -> Outcome {
    Ok(client.get(url).send().await?.error_for_status().map(drop)?)
}

#[resilient(retries = 3, timeout = 10s)]
async fn get_with_plain_retries(client: reqwest::Client, url: String) -> Outcome {
    Ok(client.get(url).send().await?.error_for_status().map(drop)?)
}

fn http_client() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().build().unwrap()
}

/// Queries queue on each connection, and the server runs those whose callers have left too.
async fn postgres() -> Outcome {
    let mut connections = Vec::new();
    for _ in 0..WORKERS {
        let (client, connection) =
            tokio_postgres::connect(&std::env::var("DATABASE_URL")?, tokio_postgres::NoTls).await?;
        tokio::spawn(connection);
        connections.push(Arc::new(client));
    }
    let database = Dependency::new("database", DependencyConfig::new());
    let call = |number: usize| {
        query(database.clone(), Arc::clone(&connections[number % connections.len()]))
    };
    row("PostgreSQL, a default `Dependency`", call).await;
    Ok(())
}

/// `limit_req` queues the excess, and a request keeps its turn when its client leaves.
async fn nginx() -> Outcome {
    let (folder, address) =
        (tempfile::tempdir()?, TcpListener::bind("127.0.0.1:0").await?.local_addr()?);
    let config = format!(
        "daemon off; master_process off; pid pid; error_log /dev/null; events {{ worker_connections 8000; }}
        http {{ access_log off; limit_req_zone $server_port zone=all:1m rate={CAPACITY}r/s;
            server {{ listen {address} backlog=4096; location / {{ limit_req zone=all burst=100000; empty_gif; }} }} }}"
    );
    std::fs::write(folder.path().join("nginx.conf"), config)?;
    let mut process =
        Command::new("nginx").arg("-p").arg(folder.path()).args(["-c", "nginx.conf"]).spawn()?;
    sleep(Duration::from_secs(1)).await;
    let (server, client) = (Dependency::new("nginx", DependencyConfig::new()), http_client());
    let call = |_| get_with_dependency(server.clone(), client.clone(), format!("http://{address}"));
    row("nginx, a default `Dependency`", call).await;
    process.kill()?;
    Ok(process.wait().map(drop)?)
}

/// Like a handler that waits for its database, it finishes a request whose client has left.
async fn axum() -> Outcome {
    let workers = Arc::new(Semaphore::new(WORKERS as usize));
    let routes = Router::new().fallback(async move || {
        let work = tokio::spawn(async move {
            let _worker = workers.acquire().await;
            sleep(WORK).await;
        });
        work.await.unwrap();
    });
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let (url, client) = (format!("http://{}", listener.local_addr()?), http_client());
    tokio::spawn(axum::serve(listener, routes.layer(ShedLayer::new())).into_future());
    row("axum with `ShedLayer`, plain retries", |_| {
        get_with_plain_retries(client.clone(), url.clone())
    })
    .await;
    Ok(())
}

#[tokio::main]
async fn main() -> Outcome {
    println!(
        "| Server and protection | Capacity served, from 60 s on | Median time | Failures a minute after the overload |"
    );
    println!("|---|--:|--:|--:|");
    tokio::try_join!(postgres(), nginx(), axum()).map(drop)
}
