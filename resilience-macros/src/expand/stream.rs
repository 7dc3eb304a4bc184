//! `retry_stream!`: the same loop, where one attempt is one connection.
//!
//! ```text
//! let result = 'connection: {
//!     let stream = async { body }.await?;
//!     loop {
//!         let Some(item) = stream.next().await? else { break Ok(()) };
//!         on_item(&item);
//!         slot.hand_over(item).await;
//!     }
//! };
//! ```

use super::attempt::Body;
use super::local::{Attempt, AttemptResult, CircuitChange, CutOff, Local, Slot, TimeLimit};
use super::steps::{self, Steps};
use super::{settings, user_code};
use crate::options::OnBreak;
use crate::plan::Plan;
use crate::syntax::hygiene::own_span;
use crate::syntax::reparsed;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::format_ident;

/// The whole expression.
pub fn stream(plan: Plan<'_>, move_token: Option<TokenTree>) -> TokenStream {
    let (private, slot) = (plan.options.paths().private, Local::<Slot>::new());
    let statements = steps::checked_loop(plan, Some(&slot));
    code!(#private::with_streams!({
        let (__consumer, #slot) = #private::slot();
        #private::into_stream(__consumer, async #move_token { let #slot = #slot; #statements })
    }))
}

impl Steps<'_> {
    /// Opens a connection and reads it to its end, which it assigns to `result`. Then comes `judge`.
    pub fn run_connection(
        &self,
        attempt: &Local<Attempt>,
        result: &Local<AttemptResult>,
        cut_off: Option<&Local<CutOff>>,
        slot: &Local<Slot>,
        judge: TokenStream,
    ) -> TokenStream {
        let (private, call, settings) = (&self.paths.private, &self.call, &self.settings.borrowed);
        let (label, body, limit) = (code!('__connection), self.body(), Local::new());
        // Where a phase can be cut off, it gives a `Result<_, CutOff>`, and so does the whole.
        let in_time = |phase: TokenStream| match cut_off {
            Some(_) => code!(match #phase {
                #private::Ok(__in_time) => __in_time,
                #private::Err(__limit) => break #label #private::Err(__limit),
            }),
            None => phase,
        };
        let ending = |result| if cut_off.is_some() { code!(#private::Ok(#result)) } else { result };
        let (broken, clean) =
            (ending(code!(#private::Err(__error))), ending(code!(#private::Ok(()))));

        let Opening { declare_next, clone_state, open, return_state, set_next, restore_state } =
            self.opening(attempt, &limit);
        let (span, opened) = (self.output.span, in_time(code!(__opening)));
        let at_block = self.paths.private_at(span);
        let mut next = body.enclosed(code!(#private::next_item(__stream.as_mut())), attempt);
        if body.can_be_cut_off {
            next = code!(#private::Connection::limit_item(&#call, #settings).on(#next));
        }
        let (next, end_outage) = (in_time(body.awaited(next)), self.end_outage(attempt));
        let on_item = self.options.on_item.iter().map(|given| {
            user_code::call(self.paths, &given.value.0, &[code!(&__item)], Some(code!(())))
        });
        let into_result = code_at!(span=> #at_block::Opening::into_result(__opened));
        let (begin, settle) =
            (self.begin(attempt, &limit), self.settle(code!(#result), code!(__outcome), cut_off));
        let gives_up =
            self.options.on_break.as_ref().is_some_and(|given| given.value == OnBreak::GiveUp);
        code! {
            #begin
            let #limit = #private::Connection::limit_opening(#limit);
            let mut __connection = #private::Connection::new(#gives_up);
            #declare_next
            let __outcome = {
                #clone_state
                let __opening = #open;
                #return_state
                let __outcome = #label: {
                    let __opened = #opened;
                    let __typed;
                    let mut __stream = #private::pin!(match #into_result {
                        #private::Ok(__opened) => { __typed = __opened.1; __opened.0 }
                        #private::Err(__error) => break #label #broken,
                    });
                    __connection.opened(&mut #call, #settings, &mut #attempt);
                    loop {
                        let __item = match __typed(#next) {
                            #private::Some(#private::Ok(__item)) => __item,
                            #private::Some(#private::Err(__error)) => break #label #broken,
                            #private::None => break #label #clean,
                        };
                        __connection.note_item();
                        #end_outage
                        #(#on_item;)*
                        #slot.hand_over(__item).await;
                    }
                };
                #set_next
                __outcome
            };
            #restore_state
            if __connection.has_lasted(#settings) { #end_outage }
            __connection.close(&mut #call, #settings);
            #settle
            let __failed = { #judge };
            __connection.amend(__failed)
        }
    }

    /// A clone of `variable`, whose error points at the `name` in `state`.
    fn clone_of(&self, name: &Ident, variable: &Ident) -> TokenStream {
        let (span, mut variable) = (name.span(), variable.clone());
        variable.set_span(variable.span().located_at(span));
        let private = self.paths.private_at(span);
        code_at!(span=> #private::clone_state(&#variable))
    }

    /// With `__connection` in scope.
    fn end_outage(&self, attempt: &Local<Attempt>) -> TokenStream {
        let private = &self.paths.private;
        let (call, settings) = (&self.call, &self.settings.borrowed);
        let guards = self.guards.with_dependency(self.guards.to_tell());
        let change = Local::<CircuitChange>::new();
        let on_circuit = self.hooks.on_circuit(&change);
        let restart = settings::with_retrier(
            self.options,
            |retrier| code!(#private::restart_retrier(#retrier, #settings)),
        );
        code!(let #change = __connection.end_outage(&mut #call, #settings, &mut #attempt, #guards); #restart #on_circuit)
    }

    /// Gives the block clones of `state` under their own names. They stay in scope beside the
    /// connection, which may borrow them, while the names go back to the originals for the hooks.
    /// They are not `mut`, since a change to them would be lost.
    ///
    /// `before_retry` must change the originals first, so then the clones are made inside the attempt.
    fn opening(&self, attempt: &Local<Attempt>, limit: &Local<TimeLimit>) -> Opening {
        let (private, body) = (&self.paths.private, self.body());
        let names: Vec<_> = self.options.state_variables().map(|variable| &variable.name).collect();
        if self.before_retry.is_some() {
            let (block, clones) =
                (&self.plan.body, names.iter().map(|name| self.clone_of(name, name)));
            let cloned = code!({ #(let #names = #clones; let _ = &#names;)* #block });
            let cloned = reparsed(cloned).expect("any group in braces is a lenient block");
            return Opening { open: body.run(&cloned, limit, attempt), ..Opening::default() };
        }
        let [saved, next] = ["saved", "next"].map(|role| {
            let name = |index| format_ident!("__{role}{index}", span = own_span());
            (0..names.len()).map(name).collect::<Vec<_>>()
        });
        let clones = names.iter().zip(&saved).map(|(name, saved)| self.clone_of(name, saved));
        Opening {
            clone_state: code!(#(let #saved = #names; let #names = #clones;)*),
            open: Body { state_is_mutable: false, ..body }.run(&self.plan.body, limit, attempt),
            return_state: code!(#(let mut #names = #saved; #private::hold(&mut #names);)*),
            declare_next: code!(#(let #next;)*),
            set_next: code!(#(#next = #names;)*),
            restore_state: code!(#(#names = #next;)*),
        }
    }
}

/// The statements around a connection's opening, in the order that they run.
#[derive(Default)]
struct Opening {
    declare_next: TokenStream,
    clone_state: TokenStream,
    /// An expression.
    open: TokenStream,
    return_state: TokenStream,
    set_next: TokenStream,
    restore_state: TokenStream,
}
