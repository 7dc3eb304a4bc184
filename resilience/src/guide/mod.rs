// The pages in `docs/` serve both the repository and rustdoc. A page ends with the targets of its links
// as files. `links.md` has the same labels with rustdoc's targets, and wins because it comes first.
// In the same way, a link to an item whose feature is off leads to the list of features.

macro_rules! pages {
    ($($module:ident: $file:literal,)*) => {$(
        #[cfg_attr(not(feature = "embassy-time-05"), doc = "[`resilience::seed_jitter`]: crate#features")]
        #[cfg_attr(not(feature = "reqwest-013"), doc = "[`resilience::error_for_status`]: crate#features")]
        #[cfg_attr(not(feature = "reqwest-013"), doc = "[`StatusError`]: crate#features")]
        #[cfg_attr(not(feature = "stream"), doc = "[retry_stream]: crate#features")]
        #[cfg_attr(not(feature = "test-util"), doc = "[`Harness`]: crate#features")]
        #[doc = include_str!("optional_links.md")]
        #[doc = include_str!("links.md")]
        // The tests' package runs the examples, since it has their dependencies.
        #[cfg_attr(not(doctest), doc = include_str!(concat!("../../docs/", $file)))]
        pub mod $module {}
    )*};
}

pages! {
    arguments: "arguments.md",
    calls: "calls.md",
    choosing: "choosing.md",
    config: "config.md",
    context: "context.md",
    dependencies: "dependencies.md",
    guards: "guards.md",
    hedging: "hedging.md",
    limits: "limits.md",
    migrating: "migrating.md",
    observing: "observing.md",
    performance: "performance.md",
    quotas: "quotas.md",
    recipes: "recipes.md",
    storm: "storm.md",
    targets: "targets.md",
    testing: "testing.md",
    tutorial: "tutorial.md",
    what_to_retry: "what-to-retry.md",
}
