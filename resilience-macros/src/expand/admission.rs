//! The steps before an attempt runs: asking the guards, and waiting if they say so.
//!
//! ```text
//! loop {
//!     match call.admit(.., &mut attempt, guards) {
//!         Granted(change) => break,
//!         Wait(until) => wait_in_queue(&attempt, until).await,
//!         Refused(error, failed) => { result = Err(error); break 'failed failed }
//!     }
//! }
//! ```

use super::local::{Attempt, AttemptResult, CircuitChange, Local};
use super::steps::{Exits, Steps, room_for};
use crate::options::Property;
use proc_macro2::TokenStream;

impl Steps<'_> {
    pub fn admit(&self, attempt: &Local<Attempt>, result: &Local<AttemptResult>) -> TokenStream {
        let (private, call, settings) = (&self.paths.private, &self.call, &self.settings.borrowed);
        let stopwatch = room_for(code!(#private::Stopwatch), self.times_attempts());
        let new_attempt = code!(let mut #attempt = #private::Attempt::<#stopwatch, _>::empty(););
        let (can_wait, guards) = (self.options.any(Property::Queues), self.guards.to_admit());
        if !can_wait && !self.can_be_refused() {
            return if self.keeps_attempt() { new_attempt } else { code!() };
        }

        let will_wait = self.settings.dependency.is_none().then(|| code!(::<#can_wait, _, _>));
        let written = &self.settings.written;
        let mut admit = code!(#call.admit #will_wait(#written, &mut #attempt, #guards));
        if let Some(cancel) = &self.cancel {
            admit = code! {
                if #cancel.as_mut().has_come().await { #call.refuse_as_cancelled(#settings) } else { #admit }
            };
        }
        let change = Local::<CircuitChange>::new();
        let on_circuit = self.hooks.on_circuit(&change);
        let (wait, refused) = (can_wait.then(|| self.wait_in_queue(attempt)), self.refused(result));
        code! {
            #new_attempt
            {
                let #change = '__admission: loop {
                    // In a statement of its own, so that a lock taken to reach a guard is free again.
                    let __admission = #admit;
                    let __until = match __admission {
                        #private::Answer::Granted(#change) => break '__admission #change,
                        #private::Answer::Wait(__until) => __until,
                        #private::Answer::Refused(__refusal, __unsent) => { #refused }
                    };
                    #wait
                };
                #on_circuit
            }
        }
    }

    /// With `__until` in scope.
    fn wait_in_queue(&self, attempt: &Local<Attempt>) -> TokenStream {
        let private = &self.paths.private;
        let wait = if self.options.is_blocking() {
            code!(#private::wait_in_queue_blocking(&#attempt, __until))
        } else {
            self.until_cancelled(code!(#private::wait_in_queue(&#attempt, __until)))
        };
        code!(#wait;)
    }

    /// With `__refusal` and `__unsent` in scope.
    fn refused(&self, result: &Local<AttemptResult>) -> TokenStream {
        let (private, Exits { failed, .. }) = (&self.paths.private, &self.exits);
        if !self.can_be_refused() {
            // Nothing limits the wait, so the function's error type needs no conversion.
            return code!(#private::diverge());
        }
        let refused = self.hooks.result_from(code!(__refusal));
        code!(#result = #refused; break #failed __unsent)
    }
}
