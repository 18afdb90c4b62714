//! Every test, as one program so that it links once. It compiles the library's source as its own,
//! which lets a test reach any layer while the library exports only what it documents.

// Lets tests write `lacuna::fit`, as a program that uses the library writes `lacuna::study`.
extern crate self as lacuna;

mod it;
#[allow(dead_code, unused_imports, reason = "the library's own build checks these")]
#[path = "../src/lib.rs"]
mod library;

use library::*;
