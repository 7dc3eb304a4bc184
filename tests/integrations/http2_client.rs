use crate::http2_server;
use resilience::{transient, unsent};

#[tokio::test]
async fn each_fault_of_the_connection() {
    for (fault, expected) in http2_server::FAULTS {
        let client = reqwest::Client::builder().no_proxy().http2_prior_knowledge().build().unwrap();
        let url = http2_server::start(fault);
        let error = async { client.post(url).send().await?.bytes().await }.await.unwrap_err();
        assert_eq!((transient(&error), unsent(&error)), expected, "{fault:?}: {error:?}");

        // As a body that is read through `AsyncRead` reports it.
        let wrapped = std::io::Error::other(error);
        assert_eq!((transient(&wrapped), unsent(&wrapped)), expected, "{fault:?}");
    }
}
