//! The macros cannot see this crate's features, so generated code asks here.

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
