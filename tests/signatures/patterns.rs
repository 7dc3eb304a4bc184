//! Parameters that are more than a name.

use crate::Unique;
use resilience::resilient;
use resilience_tests::{Outcome, Service};

#[derive(Clone)]
struct Json<T>(T);

struct Query {
    text: String,
    page: u8,
    _unique: Unique,
}

struct Marker;

#[tokio::test(start_paused = true)]
async fn each_binding_of_a_pattern_is_an_argument() {
    #[resilient(retries = 1, fresh(page))]
    async fn call(
        service: &Service,
        Json(body): Json<String>,
        Query { text, mut page, .. }: Query,
        (name, unique): (String, Unique),
        [first, rest @ ..]: [String; 2],
        &number: &u8,
        Marker: Marker,
    ) -> Outcome {
        page += number;
        service.log([body, text, name, first].concat() + &rest.into_iter().collect::<String>());
        service.log(u32::from(page) + unique.get());
        service.down()
    }
    let service = Service::default();
    let query = Query { text: "b".into(), page: 1, _unique: Unique(0) };
    let pair = ["d", "e"].map(String::from);
    assert!(
        call(&service, Json("a".into()), query, ("c".into(), Unique(10)), pair, &2, Marker)
            .await
            .is_err()
    );
    assert_eq!(service.logged(), ["abcde", "13", "abcde", "13"]);
}

#[tokio::test(start_paused = true)]
async fn a_pattern_may_see_through_a_reference() {
    #[resilient(retries = 1)]
    async fn call(
        service: &Service,
        (count, names): &mut (u8, Vec<String>),
        Json(name): &Json<String>,
    ) -> Outcome {
        *count += 1;
        names.push(name.clone());
        service.down()
    }
    let mut pair = (0, Vec::new());
    assert!(call(&Service::default(), &mut pair, &Json("n".into())).await.is_err());
    assert_eq!((pair.0, pair.1.concat()), (2, "nn".into()));
}

#[tokio::test(start_paused = true)]
async fn conditional_parameters_and_raw_names() {
    #[resilient(retries = 1, fresh(r#type))]
    async fn call(
        service: &Service,
        #[cfg(any())] value: Missing,
        #[cfg(test)] value: String,
        #[cfg(any())] absent: String,
        mut r#type: String,
    ) -> Outcome {
        #[cfg(any())]
        drop(absent);
        r#type.push('!');
        service.log(value + &r#type);
        service.down()
    }
    let service = Service::default();
    assert!(call(&service, "v".into(), "t".into()).await.is_err());
    assert_eq!(service.logged(), ["vt!", "vt!"]);
}
