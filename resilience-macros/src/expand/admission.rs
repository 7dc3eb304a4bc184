//! The steps before an attempt runs: the queue for the limits, and the guards' permission.

use super::local::{Attempt, AttemptResult, CircuitChange, Local};
use super::steps::{Steps, list_of_types};
use crate::options::Step;
use crate::paths::Paths;
use proc_macro2::TokenStream;

impl Steps<'_> {
    /// The runtime's `Parts` of an attempt.
    pub fn attempt_parts(&self) -> TokenStream {
        let private = &self.paths.private;
        let stopwatch = self.times_attempts().then(|| code!(#private::Stopwatch));
        let pass = self.queues().then(|| code!(#private::Pass));
        list_of_types(stopwatch.into_iter().chain(pass).chain(self.guards.tickets()))
    }

    pub fn admit(&self, attempt: &Local<Attempt>, result: &Local<AttemptResult>) -> TokenStream {
        let Paths { root, private, .. } = self.paths;
        let (call, settings, label) = (&self.call, &self.settings.lent, &self.exits.ending);
        let parts = self.attempt_parts();
        let new_attempt = code!(let mut #attempt = #call.new_attempt::<#parts>(););
        let queue = if self.queues() { Some(self.queue(attempt)) } else { self.cancellation() };
        if !self.can_be_refused() {
            let queue = queue.iter();
            return code!(#new_attempt #(let _: #private::Option<_> = #queue;)*);
        }
        let (guards, change) = (self.guards.lent_to(Step::Admit), Local::<CircuitChange>::new());
        let mut admit = code!(#call.admit(#settings, &mut #attempt, #guards));
        if let Some(queue) = queue {
            admit = code! {
                match #queue { #private::None => #admit, #private::Some(__refusal) => #private::Err(__refusal) }
            };
        }
        let refused = self.hooks.result_from(code!(#call.refusal_error(#settings, __refusal)));
        let (on_circuit, refusers) =
            (self.hooks.on_circuit(&change), self.guards.lent_to(Step::Queue));
        let when_open = self.options.when_open.as_ref().map(|_| {
            let failed = &self.exits.failed;
            code! {
                if let #private::Some(__failed) = #call.fail_if_open(#settings, __refusal) {
                    break #failed (__failed, #private::None::<#root::event::Circuit>);
                }
            }
        });
        code! {
            #new_attempt
            {
                // In a statement of its own, so that a lock taken to reach a guard is free again.
                let __admission = #admit;
                match __admission {
                    #private::Ok(#change) => { #on_circuit }
                    #private::Err(__refusal) => {
                        #result = #refused;
                        #when_open
                        break #label #private::Some(#private::Cause::refused(#settings, __refusal, #refusers));
                    }
                }
            }
        }
    }

    /// An expression that gives a refusal if the future of `cancel_on` has finished.
    fn cancellation(&self) -> Option<TokenStream> {
        self.cancel.as_ref().map(|cancel| code!(#cancel.as_mut().refusal().await))
    }

    /// An expression that waits for the limits, and gives the refusal if there is one.
    fn queue(&self, attempt: &Local<Attempt>) -> TokenStream {
        let (private, call, settings) = (&self.paths.private, &self.call, &self.settings.lent);
        let guards = self.guards.lent_to(Step::Queue);
        let wait = if self.options.is_blocking() {
            code!(#private::wait_in_line_blocking(__recheck))
        } else {
            self.until_cancelled(code!(#private::wait_in_line(__recheck)))
        };
        let cancelled = self.cancellation().map(|refusal| {
            code!(if let __refusal @ #private::Some(_) = #refusal { break '__queue __refusal; })
        });
        code! {
            '__queue: loop {
                #cancelled
                let __recheck = match #call.queue(#settings, &mut #attempt, #guards) {
                    #private::Ok(#private::Some(__recheck)) => __recheck,
                    #private::Ok(#private::None) => break '__queue #private::None,
                    #private::Err(__refusal) => break '__queue #private::Some(__refusal),
                };
                #wait;
            }
        }
    }
}
