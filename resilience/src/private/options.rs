//! A constant for each option, which is how an editor completes and explains their names.

#![allow(non_upper_case_globals)]

// For the links in the constants' docs, which the compiler does not count as uses.
#[expect(unused_imports)]
use crate::{self as resilience, *};

resilience_macros::__option_constants!();
