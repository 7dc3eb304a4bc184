use super::{DEFAULT_CONFIG, loopback, start};
use std::time::Duration;

#[tokio::test]
async fn its_pages_follow_an_outage_and_changes_to_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let (path, original) =
        (folder.path().join("shop.toml"), std::fs::read_to_string(DEFAULT_CONFIG).unwrap());
    std::fs::write(&path, &original).unwrap();
    let (shop, stock) = start(path.clone()).await.unwrap();
    let http = loopback::client().unwrap();
    for (http, url) in vec![(http.clone(), format!("{shop}/offer")); 8] {
        tokio::spawn(async move {
            while http.get(&url).send().await.is_ok() {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        });
    }
    let shows = async |page: &str, wanted: &str| {
        let mut text = String::new();
        for _ in 0..3000 {
            text = http.get(format!("{shop}/{page}")).send().await.unwrap().text().await.unwrap();
            if text.contains(wanted) {
                return text;
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        panic!("/{page} never showed {wanted}:\n{text}");
    };
    let circuit = |name, state| format!(r#""name":"{name}","key":null,"circuit":"{state}""#);
    shows("offer", "7 in stock at 4.50").await;

    http.post(format!("{stock}/break")).send().await.unwrap();
    assert!(
        shows("status", &circuit("stock", "open")).await.contains(&circuit("prices", "closed"))
    );
    shows("metrics", r#"resilience_dependency_circuit{dependency="stock",state="open"} 1"#).await;
    shows("metrics", r#"calls_total{dependency="stock",outcome="exhausted"}"#).await;

    http.post(format!("{stock}/heal")).send().await.unwrap();
    shows("status", &circuit("stock", "closed")).await;
    shows("metrics", r#"resilience_dependency_circuit{dependency="stock",state="open"} 0"#).await;

    std::fs::write(&path, original.replace("concurrency = 50", "concurrency = 37")).unwrap();
    shows("metrics", r#"resilience_dependency_concurrency_limit{dependency="prices"} 37"#).await;
    std::fs::write(&path, original.replace(r#""500ms""#, "500")).unwrap();
    assert!(shows("status", "`timeout` must be").await.contains(r#""concurrency_limit":37"#));
    shows("offer", "7 in stock at 4.50").await;
}
