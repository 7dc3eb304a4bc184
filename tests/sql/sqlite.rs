use crate::verdicts;
use resilience::Verdict::{Busy, Fail, Retry, Stop};
use resilience::resilient;
use resilience_tests::millis;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions};
use sqlx::{ConnectOptions, Executor, SqliteConnection};
use std::time::Duration;
use tempfile::{TempDir, tempdir};

fn options(folder: &TempDir) -> SqliteConnectOptions {
    let file = SqliteConnectOptions::new().filename(folder.path().join("db"));
    file.create_if_missing(true).journal_mode(SqliteJournalMode::Wal).busy_timeout(Duration::ZERO)
}

async fn two_connections(folder: &TempDir) -> (SqliteConnection, SqliteConnection) {
    let mut first = options(folder).connect().await.unwrap();
    first.execute("CREATE TABLE t (n UNIQUE)").await.unwrap();
    (first, options(folder).connect().await.unwrap())
}

#[tokio::test]
async fn a_locked_database_is_retried_until_it_is_free() {
    #[resilient(
        backoff = none,
        retry_on = resilience::unsent,
        before_retry = async |_| { holder.execute("COMMIT").await?; },
    )]
    async fn insert(
        writer: &mut SqliteConnection,
        holder: &mut SqliteConnection,
    ) -> sqlx::Result<u64> {
        Ok(writer.execute("INSERT INTO t VALUES (1)").await?.rows_affected())
    }
    let folder = tempdir().unwrap();
    let (mut holder, mut writer) = two_connections(&folder).await;
    holder.execute("BEGIN IMMEDIATE").await.unwrap();
    assert_eq!(verdicts(writer.execute("DELETE FROM t").await), (Retry, Retry));
    assert_eq!(insert(&mut writer, &mut holder).await.unwrap(), 1);
}

#[tokio::test]
async fn a_stale_snapshot_has_an_extended_code() {
    let folder = tempdir().unwrap();
    let (mut reader, mut writer) = two_connections(&folder).await;
    reader.execute("BEGIN; SELECT * FROM t").await.unwrap();
    writer.execute("INSERT INTO t VALUES (1)").await.unwrap();
    assert_eq!(verdicts(reader.execute("INSERT INTO t VALUES (2)").await), (Retry, Retry));
}

#[tokio::test]
async fn the_callers_mistakes_are_not_retried() {
    let folder = tempdir().unwrap();
    let (mut connection, _) = two_connections(&folder).await;
    assert_eq!(verdicts(connection.execute("INSERT INTO t VALUES (1), (1)").await), (Stop, Stop));
    assert_eq!(verdicts(connection.execute("SELEKT").await), (Stop, Stop));
    assert_eq!(verdicts(connection.fetch_one("SELECT * FROM t").await.map(drop)), (Stop, Stop));
}

#[tokio::test]
async fn an_exhausted_pool_is_busy() {
    let folder = tempdir().unwrap();
    let pool = SqlitePoolOptions::new().max_connections(1).acquire_timeout(millis(50));
    let pool = pool.connect_lazy_with(options(&folder));
    let _only = resilience::retry!(retries = 50, async { pool.acquire().await }).await.unwrap();
    assert_eq!(verdicts(pool.acquire().await), (Busy, Busy));
}

#[tokio::test]
async fn a_full_database_is_at_fault() {
    let folder = tempdir().unwrap();
    let (mut connection, _) = two_connections(&folder).await;
    let fill = "PRAGMA max_page_count = 1; CREATE TABLE large AS SELECT zeroblob(1000000)";
    assert_eq!(verdicts(connection.execute(fill).await), (Fail, Fail));
}
