//! Compile errors for what this build cannot do. The macros cannot see this crate's features or its
//! target, so generated code asks here.
//!
//! Those that take code drop it if they fail, so that theirs is the only error.

/// `$code` needs an allocator or the system's random numbers.
#[cfg(feature = "std")]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_std {
    ($option:literal $code:tt) => {
        $code
    };
}

#[cfg(not(feature = "std"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_std {
    ($option:literal $code:tt) => {
        ::core::compile_error!(::core::concat!(
            "`",
            $option,
            "` needs the `std` feature of `resilience`"
        ))
    };
}

#[cfg(feature = "limits")]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_limits {
    ($option:literal $code:tt) => {
        $code
    };
}

#[cfg(not(feature = "limits"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_limits {
    ($option:literal $code:tt) => {
        ::core::compile_error!(::core::concat!(
            "`",
            $option,
            "` needs the `limits` feature of `resilience`, which needs `std`"
        ))
    };
}

#[cfg(feature = "stream")]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_streams {
    ($stream:expr) => {
        $stream
    };
}

#[cfg(not(feature = "stream"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_streams {
    ($stream:expr) => {
        ::core::compile_error!("`retry_stream!` needs the `stream` feature of `resilience`")
    };
}

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
#[doc(hidden)]
#[macro_export]
macro_rules! __require_threads {
    () => {};
}

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __require_threads {
    () => {
        ::core::compile_error!(
            "`blocking` needs a thread that can sleep, and no feature gives this target one; make \
             the function async"
        );
    };
}

#[cfg(any(
    feature = "tokio",
    feature = "futures-timer",
    feature = "embassy-time-05",
    all(target_family = "wasm", target_os = "unknown")
))]
#[doc(hidden)]
#[macro_export]
macro_rules! __require_timer {
    () => {};
}

#[cfg(not(any(
    feature = "tokio",
    feature = "futures-timer",
    feature = "embassy-time-05",
    all(target_family = "wasm", target_os = "unknown")
)))]
#[doc(hidden)]
#[macro_export]
macro_rules! __require_timer {
    () => {
        ::core::compile_error!(
            "async retries need a timer: enable the `tokio`, `futures-timer` or `embassy-time-05` \
             feature of `resilience`"
        );
    };
}
