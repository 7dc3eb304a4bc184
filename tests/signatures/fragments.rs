//! A `macro_rules!` fragment means the same in an annotated body as in a plain one.

#![expect(
    clippy::assign_op_pattern,
    clippy::diverging_sub_expression,
    clippy::match_single_binding,
    clippy::never_loop,
    clippy::nonminimal_bool,
    reason = "each body is the smallest with its syntax"
)]

use resilience::{resilient, retry};
use std::fmt::{Debug, Display};

/// Defines a macro with the given matcher and body, calls it with the input, and compares the body's
/// value in a plain function, an annotated one and a `retry!` block with the expected one.
macro_rules! check {
    ($(($($matcher:tt)*) = ($($input:tt)*) in $body:tt == $expected:expr;)+) => {$({
        macro_rules! three_ways {
            ($($matcher)*) => {{
                fn plain() -> Result<String, ()> {
                    Ok(text($body))
                }
                #[resilient(blocking)]
                fn annotated() -> Result<String, ()> {
                    Ok(text($body))
                }
                [plain(), annotated(), retry!(blocking, { Ok(text($body)) })]
            }};
        }
        let expected = [(); 3].map(|()| Ok(text($expected)));
        assert_eq!(three_ways!($($input)*), expected, "{}", stringify!($($input)*));
    })+};
}

fn text(value: impl Debug) -> String {
    format!("{value:?}")
}

/// Its field and its method share a name.
struct Holder {
    get: fn() -> &'static str,
}

const HOLDER: Holder = Holder { get: || "field" };

impl Holder {
    fn get(&self) -> &'static str {
        "method"
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Point {
    x: i32,
}

#[derive(Debug, PartialEq)]
struct Wrapper<T>(T);

#[test]
fn a_callee() {
    check! {
        ($e:expr) = (HOLDER.get) in { ($e(), HOLDER.get()) } == ("field", "method");
        ($e:expr) = ([HOLDER][0].get) in { $e().len() } == 5;
        ($e:expr) = ((HOLDER.get,).0) in { $e() } == "field";
        ($e:expr) = (*Box::new(HOLDER.get)) in { $e() } == "field";
        ($e:expr) = (|n: u8| n + 1) in { $e(1) } == 2;
        ($e:expr) = (HOLDER.get) in { vec![$e()] } == ["field"];
        ($e:expr, $sum:expr) = (HOLDER.get, 1 + 2) in { format!("{} {}", $e(), $sum * 2) } == "field 6";
    }
}

#[tokio::test]
async fn an_awaited_callee() {
    macro_rules! function {
        ($callee:expr) => {
            #[resilient]
            async fn call() -> Result<&'static str, ()> {
                Ok($callee())
            }
        };
    }
    function!(async { HOLDER.get }.await);
    assert_eq!(call().await, Ok("field"));
}

#[test]
fn an_operand() {
    check! {
        ($e:expr) = (1 + 2) in { [$e * 2, 9 - $e, -$e, $e] } == [6, 6, -3, 3];
        ($e:expr) = (1 < 2) in { !$e } == false;
        ($e:expr) = (true || false) in { $e && false } == false;
        ($e:expr) = (1_u8 as u32) in { ($e < 2, $e << 1, $e.pow(2)) } == (true, 2, 1);
        ($e:expr) = (1..3) in { ($e.len(), $e == $e) } == (2, true);
        ($e:expr) = (..) in { ([1, 2][$e].len(), $e == $e) } == (2, true);
        ($e:expr) = (-3_i32) in { ($e.pow(2), $e as u8) } == (9, 253);
        ($e:literal) = (-3_i32) in { $e.abs() } == 3;
        ($e:expr) = (&[1, 2]) in { $e[0] + 1 } == 2;
        ($e:expr) = (!Some(1_u8)?) in { (|| Some($e.count_ones()))() } == Some(7);
        ($x:ident, $e:expr) = (x, &raw const x) in { let $x = 1; $e.is_null() } == false;
    }
}

#[test]
#[expect(unreachable_code)]
fn an_assignment_or_a_jump() {
    check! {
        ($x:ident, $e:expr) = (x, x = 2) in { let mut $x = 1; let old = $x; (old, $e == (), $x) } == (1, true, 2);
        ($x:ident, $e:expr) = (x, x = 2) in { let mut $x = 1; let old = $x; (old, &$e, $x) } == (1, (), 2);
        ($x:ident, $e:expr) = (x, x += 2) in { let mut $x = 1; ($e.eq(&()), $x) } == (true, 3);
        ($e:expr) = (return true) in { (|| { let _ = false || $e && false; false })() } == true;
        ($e:expr) = (break) in { let mut n = 0; loop { n += 1; if n > 1 && $e { panic!() } } n } == 2;
        ($e:expr) = ('inner: loop { break 'inner 1 }) in { loop { break $e } } == 1;
    }
}

#[test]
fn a_struct_literal_before_a_block() {
    check! {
        ($e:expr) = (Point { x: 1 }) in { if $e == $e { 1 } else { 0 } } == 1;
        ($e:expr) = (Point { x: 1 }) in { match $e { Point { x } => x } } == 1;
        ($e:expr) = (Point { x: 1 }) in { if let Point { x: 1 } = $e { 1 } else { 0 } } == 1;
        ($e:expr) = (Point { x: 2 }.x) in { let mut n = 0; while n < $e { n += 1 } n } == 2;
        ($e:expr) = (&Point { x: 3 }) in { let mut n = 0; for i in 0..$e.x { n += i } n } == 3;
        ($e:expr, $b:block) = (Point { x: 1 }, { 5 }) in { if $e.x == 1 $b else { 0 } } == 5;
    }
}

#[test]
fn an_expression_that_starts_with_a_block() {
    check! {
        ($e:expr) = (if true { 5 } else { 6 } - 1) in { $e } == 4;
        ($e:expr) = (match 1 { n => n } as u8) in { match () { () => $e, } } == 1;
        ($e:expr) = ({ [7, 8] }[1]) in { $e } == 8;
        ($e:expr) = ({ i32::abs }(-1)) in { $e } == 1;
        ($e:expr) = (vec! { 1, 2 }[1]) in { $e } == 2;
        ($e:expr) = (match 1_i32 { n => n }) in { $e.pow(2) } == 1;
        ($e:expr) = (if false { panic!() }) in { $e - 1 } == -1;
        ($b:block) = ({}) in { $b (1, 2) } == (1, 2);
        ($b:block) = ({ 2 }) in { let n = $b - 1; n } == 1;
    }
}

#[test]
fn a_type() {
    check! {
        ($t:ty) = (dyn Display + Send) in { let n: &$t = &1; n.to_string() } == "1";
        ($t:ty) = (dyn Display + Send) in { (size_of::<*const $t>(), size_of::<&'static mut $t>()) } == (size_of::<&str>(), size_of::<&str>());
        ($t:ty) = (impl Display + Copy) in { fn show(n: &$t) -> String { n.to_string() } show(&1) } == "1";
        ($t:ty) = (&'static dyn Debug) in { let f: &(dyn Fn() -> $t + Send) = &|| &1; f() } == 1;
        ($t:ty) = (usize) in { (1 as $t < 2, 1 as $t << 2) } == (true, 4);
        ($t:ty) = (Vec<u8>) in { let list: $t = <$t>::new(); list } == [0; 0];
    }
}

#[test]
fn a_type_or_a_pattern_in_the_signature() {
    macro_rules! function {
        ($t:ty, $either:pat, $n:ident) => {
            #[resilient(blocking)]
            fn call(shown: &$t, &$either: &Result<u8, u8>) -> Result<String, ()> {
                Ok(format!("{shown} {}", $n))
            }
        };
    }
    function!(dyn Display + Sync, Ok(ref n) | Err(ref n), n);
    assert_eq!(call(&1, &Err(2)), Ok("1 2".to_owned()));
}

#[test]
fn a_path_with_generic_arguments() {
    check! {
        ($p:path) = (Wrapper<u8>) in { $p(1) } == Wrapper(1);
        ($p:path) = (Wrapper<u8>) in { $p { 0: 1 } } == Wrapper(1);
        ($p:path) = (Wrapper<u8>) in { let $p(n): $p = Wrapper(1); n } == 1;
        ($p:path) = (Wrapper<u8>) in { Some(1).map($p) } == Some(Wrapper(1));
        ($p:path) = (Vec<u8>::new) in { Wrapper { 0: $p }.0() } == [0; 0];
        ($p:path) = (Into<u32>) in { fn wide(n: impl $p + Copy) -> u32 { n.into() } wide(1_u8) } == 1;
    }
}

#[test]
fn a_pattern() {
    check! {
        ($p:pat, $n:ident) = (Ok(ref n) | Err(ref n), n) in { let &$p = &Ok::<u8, u8>(1); *$n } == 1;
        ($p:pat, $n:ident) = (Ok(mut n) | Err(mut n), n) in { let f = |a: u8, $p, b: u8| { $n += a + b; $n }; f(1, Ok::<u8, u8>(2), 3) } == 6;
        ($p:pat, $n:ident) = (n @ 1 | n @ 2, n) in { match &2 { &$p => $n, _ => 0 } } == 2;
        ($p:pat) = (| 1 | 2) in { match 2 { all @ $p => all, _ => 0 } } == 2;
        ($p:pat, $n:ident) = (mut n, n) in { let &$p = &1; $n += 1; $n } == 2;
        ($p:pat) = (1..=3) in { match &2 { &$p => true, _ => false } } == true;
        ($p:pat) = (..) in { let [_, rest @ $p] = [1, 2, 3]; rest } == [2, 3];
        ($p:pat) = (Some(1)) in { match Some(1) { $p if false => 0, $p => 1, _ => 2 } } == 1;
        ($p:pat, $n:ident) = (Point { x: x @ 1 }, x) in { if let $p = (Point { x: 1 }) { $n } else { 0 } } == 1;
        ($low:expr, $high:literal) = (-2, -1) in { match -1 { $low..=$high => true, _ => false } } == true;
    }
}

#[test]
#[expect(redundant_semicolons, reason = "the plain function's, after a whole statement")]
fn a_statement() {
    check! {
        ($s:stmt, $n:ident) = (let n = 1, n) in { $s $n + 1 } == 2;
        ($s:stmt, $n:ident) = (let n: u8 = 1, n) in { $s; $n } == 1;
        ($s:stmt, $n:ident) = (let n = true && false, n) in { if false { panic!() } $s; $n } == false;
        ($s:stmt, $n:ident) = (let Some(n) = Some(1) else { panic!() }, n) in { $s -$n } == -1;
        ($s:stmt) = (let _n = 1) in { $s } == ();
        ($s:stmt, $t:stmt, $n:ident) = (let mut n = 1, n += 1, n) in { $s $t $t $n } == 3;
        ($s:stmt, $t:stmt, $n:ident) = (let mut n = vec![], n.push(1), n) in { $s $t { $t } $t if true { $t } $n } == [1; 4];
        ($s:stmt, $t:stmt, $n:ident) = (let mut n = 1, n = 2 * n, n) in { $s $t #[cfg(any())] let $n = 0; $t 'a: { break 'a $n } } == 4;
        ($i:item, $s:stmt) = (const N: u8 = 1;, assert_eq!(N, 1)) in { $i $s $s N } == 1;
    }
}

#[test]
fn a_fragment_of_another_kind_or_from_another_macro() {
    check! {
        ($m:meta) = (cfg(any())) in { let n = 1; #[$m] let n = 2; n } == 1;
        ($m:meta) = (doc = "text") in { #[$m] #[cfg_attr(all(), $m)] const N: u8 = 1; N } == 1;
        ($v:vis, $l:lifetime) = (pub(crate), 'static) in { struct Name { $v text: &$l str } Name { text: "a" }.text } == "a";
        ($l:lifetime) = ('outer) in { $l: loop { break $l 1 } } == 1;
    }
    macro_rules! outer {
        ($sum:expr, $callee:expr, $statement:stmt, $n:ident) => {
            inner!($sum, $sum * 2, $callee, $statement, $n)
        };
    }
    macro_rules! inner {
        ($sum:expr, $product:expr, $callee:expr, $statement:stmt, $n:ident) => {
            retry!(blocking, { $statement Ok::<_, ()>(($sum * 2, $product, $callee(), $n)) })
        };
    }
    assert_eq!(outer!(1 + 2, HOLDER.get, let n = 1, n), Ok((6, 6, "field", 1)));
}

#[test]
fn the_input_of_another_macro() {
    macro_rules! one_token {
        ($label:ident: $token:tt) => {
            stringify!($token)
        };
    }
    check! {
        ($e:expr) = (1 + 2) in { stringify!($e * 2) } == "1 + 2 * 2";
        ($t:ty) = (Vec<u8>) in { one_token!(label: $t) } == "Vec<u8>";
        ($m:path, $t:ty) = (one_token, Vec<u8>) in { $m!(label: $t) } == "Vec<u8>";
        ($m:meta) = (key = 1) in { one_token!(label: $m) } == "key = 1";
        ($p:pat) = (Some(ref _n @ 1) | Some(ref _n @ 2)) in { matches!(&Some(2), &$p) } == true;
    }
}

#[test]
fn the_input_of_a_macro_in_which_self_is_renamed() {
    struct Renamed(Holder);
    macro_rules! method {
        ($this:ident, $callee:expr, $path:path) => {
            impl Renamed {
                #[resilient(blocking)]
                fn describe(&mut $this) -> Result<String, ()> {
                    let described = format!("{} {:?}", $callee(), $path(1));
                    let _moved = $this;
                    Ok(described)
                }
            }
        };
    }
    method!(self, self.0.get, Wrapper<u8>);
    assert_eq!(Renamed(HOLDER).describe(), Ok("field Wrapper(1)".to_owned()));
}

#[test]
fn the_options() {
    macro_rules! function {
        ($option:meta, $callee:expr, $point:expr) => {
            #[resilient(blocking, $option, backoff = none, attempt = n, state(name = $callee()), retry_if = |_| match $point { Point { x } => x == 1 })]
            fn call() -> (u32, &'static str) {
                (n, name)
            }
        };
    }
    function!(retries = 1, HOLDER.get, Point { x: 1 });
    assert_eq!(call(), (2, "field"));
}
