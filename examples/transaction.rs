//! Transfers that conflict, each retried as a whole transaction.
//!
//! It uses SQLite in a temporary folder, or the PostgreSQL URL given as its argument.

use resilience::resilient;
use sqlx::{AnyPool, query, query_scalar};
use std::error::Error;
use tokio::task::JoinSet;

// `unsent` repeats a conflict, which changed nothing, but not a commit whose reply was lost.
#[resilient(
    retries = 50,
    backoff = exponential(5ms, 200ms),
    jitter,
    retry_on = resilience::unsent,
    on_retry = |error, event| println!("transfer of {amount}: {error}; retrying in {:.0?}", event.delay),
)]
async fn transfer(pool: AnyPool, amount: i32) -> sqlx::Result<()> {
    let mut transaction = pool.begin().await?;
    if transaction.backend_name() == "PostgreSQL" {
        query("SET TRANSACTION ISOLATION LEVEL SERIALIZABLE").execute(&mut *transaction).await?;
    }
    for (id, change) in [(1, -amount), (2, amount)] {
        let read = query_scalar("SELECT balance FROM example_accounts WHERE id = $1").bind(id);
        let balance: i32 = read.fetch_one(&mut *transaction).await?;
        let write = query("UPDATE example_accounts SET balance = $1 WHERE id = $2");
        write.bind(balance + change).bind(id).execute(&mut *transaction).await?;
    }
    transaction.commit().await
}

#[tokio::main(flavor = "current_thread")]
async fn run(url: Option<String>) -> Result<Vec<i32>, Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let sqlite = format!("sqlite://{}?mode=rwc", folder.path().join("bank").display());
    sqlx::any::install_default_drivers();
    let pool = AnyPool::connect(&url.unwrap_or(sqlite)).await?;
    query("CREATE TABLE example_accounts (id INTEGER, balance INTEGER)").execute(&pool).await?;
    query("INSERT INTO example_accounts VALUES (1, 100), (2, 100)").execute(&pool).await?;

    let transfers: JoinSet<_> = (1..=8).map(|amount| transfer(pool.clone(), amount)).collect();
    let outcome: sqlx::Result<()> = transfers.join_all().await.into_iter().collect();

    let balances = query_scalar("SELECT balance FROM example_accounts ORDER BY id");
    let balances = balances.fetch_all(&pool).await?;
    query("DROP TABLE example_accounts").execute(&pool).await?;
    Ok(outcome.map(|()| balances)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("balances: {:?}", run(std::env::args().nth(1))?);
    Ok(())
}

#[test]
fn every_transfer_happens_once() {
    assert_eq!(run(None).unwrap(), [100 - 36, 100 + 36]);
}
