//! Reads the clock, but only for the options that need it.

use super::Writer;
use proc_macro2::TokenStream;

impl Writer<'_> {
    pub(super) fn call_stopwatch(&self) -> Option<TokenStream> {
        let (private, clock) = (&self.paths.private, self.clock());
        let super::Settings { policy, deadline, .. } = &self.settings;
        let stopwatch = code!(#private::Stopwatch::for_call(#clock, #policy, #deadline));
        self.times_call().then(|| code!(let mut __call_started = #stopwatch;))
    }

    fn clock(&self) -> TokenStream {
        let private = &self.paths.private;
        if self.options.is_blocking() {
            code!(#private::Clock::System)
        } else {
            code!(#private::Clock::Timer)
        }
    }

    pub(super) fn times_call(&self) -> bool {
        self.options.policy.is_some()
            || self.options.max_elapsed.is_some()
            || self.options.deadline.is_some()
    }

    pub(super) fn attempt_stopwatch(&self) -> Option<TokenStream> {
        let (private, options, clock, policy) =
            (&self.paths.private, self.options, self.clock(), &self.settings.policy);
        if options.on_success.is_some() || options.on_failure.is_some() {
            Some(code!(let __attempt_started = #private::Stopwatch::start(#clock);))
        } else if options.policy.is_some() || options.reset_after.is_some() {
            Some(code!(let __attempt_started = #private::Stopwatch::for_attempt(#clock, #policy);))
        } else {
            None
        }
    }
}
