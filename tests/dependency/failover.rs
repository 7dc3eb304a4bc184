//! The manual's recipe for failing over, under traffic.

use crate::{after, dependency};
use futures::future::join_all;
use resilience::{Dependency, DependencyConfig, resilient};
use resilience_tests::{Outcome, Service, millis};

#[derive(Clone, Copy)]
enum State {
    Up,
    Refusing,
    Hanging,
}

struct Replica {
    dependency: Dependency,
    service: Service,
    state: State,
}

#[resilient(retries = 3, attempt = n)]
async fn read(replicas: &[Replica]) -> Outcome {
    read_from(&replicas[(n as usize - 1) % replicas.len()]).await
}

#[resilient(dependency = replica.dependency, retries = 0, when_open = give_up)]
async fn read_from(replica: &Replica) -> Outcome {
    match replica.state {
        State::Up => replica.service.up_after(0),
        State::Refusing => replica.service.down(),
        State::Hanging => replica.service.hang().await,
    }
}

#[tokio::test(start_paused = true)]
async fn with_one_of_two_replicas_down_every_call_succeeds_and_that_replica_is_spared() {
    for states in [[State::Refusing, State::Up], [State::Hanging, State::Up]] {
        let replicas = states.map(|state| Replica {
            dependency: dependency(DependencyConfig::new().timeout(millis(1000))),
            service: Service::default(),
            state,
        });
        let results = join_all((0..1000).map(|n| after(20 * n, read(&replicas)))).await;
        assert!(results.iter().all(Result::is_ok));
        let requests = replicas.map(|replica| replica.service.requests());
        assert!(matches!(requests, [..300, 1000]), "{requests:?}");
    }
}
