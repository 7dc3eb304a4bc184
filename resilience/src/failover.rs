use crate::context::enclosing::Enclosing;
use crate::context::upward;
use crate::error::Error;
use crate::policy::verdict::Verdict;
use core::fmt;
use core::pin::Pin;
use core::task::{Context, Poll, ready};
use core::time::Duration;
use pin_project_lite::pin_project;

/// A predicate that retries this does not mind if something runs twice.
const UNKNOWN_EFFECT: Error =
    Error::TimedOut { name: "failover", attempts: 1, limit: Duration::ZERO, is_default: false };

/// Tries each candidate in order, with no wait between, until one succeeds.
///
/// It moves on when `predicate` would retry the error, or when a guard refused the call before anything was
/// sent. Otherwise, and after the last candidate, it returns that error. An empty list gives [`Error::NoCandidates`].
///
/// Until the last candidate, the resilient calls inside make one attempt, and are refused where they would wait for
/// a breaker, a pause or a queue. Only a call with no [option that makes errors](crate::guide::guards#errors), such
/// as `dependency` or `timeout`, still waits. Their failures are logged below the level of a warning. The last candidate's calls retry and wait as they are written.
///
/// A candidate's `Retry-After` pauses its own limits, and none of a call around the failover.
///
/// ```
/// use resilience::{Dependency, DependencyConfig, failover, resilient, transient};
/// use std::io;
///
/// struct Replica {
///     name: &'static str,
///     service: Dependency,
/// }
///
/// impl Replica {
///     #[resilient(dependency = self.service, retry_on = transient)]
///     async fn read(&self) -> io::Result<&'static str> {
///         Ok(self.name)
///     }
/// }
/// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
/// let replicas = ["east", "west"].map(|name| Replica { name, service: Dependency::new(name, DependencyConfig::new()) });
/// replicas[0].service.force_open();
/// assert_eq!(failover(&replicas, transient, |replica| replica.read()).await.unwrap(), "west");
/// # }
/// ```
///
/// - A candidate that hangs costs its `timeout`, so keep that well below any enclosing deadline.
/// - For a request that must not run twice, use [`unsent`](crate::unsent). A refusal that follows another awaited step then
///   ends the failover: it moves on only if the predicate would retry an [`Error::TimedOut`].
/// - A closure as the predicate needs its parameter's type, as in `|error: &io::Error|`. A spawned call needs [`inherit`](crate::inherit).
#[doc(alias("fail over", "fallback provider", "replica"))]
pub fn failover<Candidates, Predicate, Call, Running, T, E, V>(
    candidates: Candidates,
    predicate: Predicate,
    call: Call,
) -> Failover<Candidates::IntoIter, Candidates::Item, Predicate, Call, Running>
where
    Candidates: IntoIterator,
    Predicate: FnMut(&E) -> V,
    Call: FnMut(Candidates::Item) -> Running,
    Running: Future<Output = Result<T, E>>,
    E: From<Error>,
    V: Into<Verdict>,
{
    let mut rest = candidates.into_iter();
    Failover {
        next: rest.next(),
        rest,
        predicate,
        call,
        running: None,
        has_waited: false,
        has_sent: false,
    }
}

pin_project! {
    /// The future of [`failover`].
    // A struct with no bounds, since rustc cannot prove an `async fn` to be `Send` if its closure borrows.
    #[must_use = "futures do nothing unless you `.await` or poll them"]
    pub struct Failover<Rest, Candidate, Predicate, Call, Running> {
        next: Option<Candidate>,
        rest: Rest,
        predicate: Predicate,
        call: Call,
        #[pin]
        running: Option<Running>,
        // The running candidate has awaited something, so it may have had an effect.
        has_waited: bool,
        has_sent: bool,
    }
}

impl<Rest, Predicate, Call, Running, T, E, V, Candidate> Future
    for Failover<Rest, Candidate, Predicate, Call, Running>
where
    Rest: Iterator<Item = Candidate>,
    Predicate: FnMut(&E) -> V,
    Call: FnMut(Candidate) -> Running,
    Running: Future<Output = Result<T, E>>,
    E: From<Error>,
    V: Into<Verdict>,
{
    type Output = Result<T, E>;

    fn poll(self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Self::Output> {
        let mut this = self.project();
        loop {
            let starting = match this.running.is_some() {
                true => None,
                false if this.next.is_none() => {
                    return Poll::Ready(Err(Error::NoCandidates.into()));
                }
                false => core::mem::replace(this.next, this.rest.next()),
            };
            let mark = Enclosing { has_alternative: this.next.is_some(), ..Enclosing::NONE };
            let (progress, was_refused) = upward::watch_for_refusal(|| {
                let _marked = mark.enter_scope();
                if let Some(candidate) = starting {
                    this.running.set(Some((this.call)(candidate)));
                }
                this.running.as_mut().as_pin_mut().map_or(Poll::Pending, |call| call.poll(task))
            });
            let has_waited = core::mem::replace(this.has_waited, progress.is_pending());
            let result = ready!(progress);
            this.running.set(None);
            let Err(error) = &result else { return Poll::Ready(result) };
            *this.has_sent |= has_waited || !was_refused;
            let mut retries = |error: &E| (this.predicate)(error).into().retries();
            let moves_on = this.next.is_some()
                && (was_refused && (!has_waited || retries(&UNKNOWN_EFFECT.into()))
                    || retries(error));
            if !moves_on {
                upward::report_failed_failover(*this.has_sent);
                return Poll::Ready(result);
            }
        }
    }
}

impl<Rest, Candidate, Predicate, Call, Running> fmt::Debug
    for Failover<Rest, Candidate, Predicate, Call, Running>
{
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Failover").finish_non_exhaustive()
    }
}
