use anyhow::Context;
use resilience::{Verdict, error_for_status, transient, unsent};
use resilience_tests::millis;

fn response(status: u16) -> reqwest::Response {
    http::Response::builder().status(status).header("retry-after", "2").body("").unwrap().into()
}

#[test]
fn the_error_is_judged_as_its_response_was_also_in_a_chain() {
    for status in 400..600 {
        let expected = (transient(&response(status)), unsent(&response(status)));
        let error = error_for_status(response(status)).unwrap_err();
        assert_eq!((error.status().as_u16(), error.retry_after()), (status, Some(millis(2000))));
        assert!(error.to_string().contains(&status.to_string()));
        assert_eq!((transient(&error), unsent(&error)), expected);
        let chain = Err::<(), _>(error).context("loading").unwrap_err();
        assert_eq!((transient(&chain), unsent(&chain)), expected);
    }
    assert_eq!(transient(&error_for_status(response(503))), Verdict::After(millis(2000)));
    let inner = error_for_status(response(503)).unwrap_err().into_inner();
    assert_eq!(transient(&inner), Verdict::Busy);
    assert!([200, 304].into_iter().all(|status| error_for_status(response(status)).is_ok()));
}
