//! The way back from an outage. One probe serves all the limits on a server.

use crate::link::Link;
use crate::server::{Finding, Server};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant, SystemTime};

const SHORTEST_GAP: Duration = Duration::from_millis(100);
const LONGEST_GAP: Duration = Duration::from_millis(1600);

/// Logs that `link` goes on alone, and makes sure that it will be brought back.
pub(crate) fn start(server: &Arc<Server>, link: &Link, cause: &str, share: f64) {
    let mut state = server.state();
    let is_news = state.warned_of.replace(cause.to_owned()).is_none_or(|last| last != cause);
    if !std::mem::replace(&mut state.has_probe, true) {
        tokio::spawn(probe_while_any_is_away(Arc::downgrade(server)));
    }
    drop(state);
    if is_news {
        link.log(|key| tracing::warn!(?key, error = ?cause, share, "Redis cannot be used, so this process goes on at its share of the quota"));
    }
}

/// The probe runs the script, since a server may take connections and still refuse that.
async fn probe_while_any_is_away(server: Weak<Server>) {
    let started = Instant::now();
    for turn in 0usize.. {
        tokio::time::sleep(until_next_probe(started.elapsed())).await;
        let Some(server) = server.upgrade() else { return };
        let away = Vec::from_iter(server.links().into_iter().filter(|link| link.is_away()));
        // Keys take turns, so that one which holds something else keeps no other away.
        if let Some(link) = away.get(turn % away.len().max(1)) {
            match server.probe(&link.key).await {
                Finding::Works => link
                    .log(|key| tracing::info!(?key, "Redis is back, so the quota is shared again")),
                Finding::BadKey if server.state().outage.is_some() => {}
                Finding::BadKey | Finding::Outage => continue,
            }
        }
        let mut state = server.state();
        (state.outage, state.warned_of, state.has_probe) = (None, None, false);
        drop(state);
        return server.links().iter().for_each(Link::rejoin);
    }
}

/// The gap doubles until it is about half of the outage so far.
///
/// All processes probe at the same moments of the calendar's clock. While only some have rejoined, those
/// would use the whole quota and the others their shares on top.
fn until_next_probe(outage: Duration) -> Duration {
    let mut gap = SHORTEST_GAP;
    while gap < LONGEST_GAP && 4 * gap <= outage {
        gap *= 2;
    }
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    gap - Duration::from_nanos((now.as_nanos() % gap.as_nanos()) as u64)
}
