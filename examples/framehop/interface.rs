//! unwind/unwinder.h, which says what each member means.

use std::ffi::{c_char, c_void};

pub const ABI: u32 = 1;
pub const MAX_REGISTERS: usize = 64;

#[repr(C)]
pub struct Target {
    pub name: *const c_char,
    pub elf_machine: u16,
    pub word_size: u8,
    pub big_endian: bool,
    pub registers: *const c_void,
    pub register_count: i32,
    pub pc: i32,
    pub sp: i32,
    pub fp: i32,
    pub link: i32,
    pub pac_mask: i32,
    pub callee_saved: u64,
}

#[repr(C)]
pub struct Module {
    pub name: *const c_char,
    pub start: u64,
    pub end: u64,
    pub bias: u64,
    pub eh_frame_hdr: u64,
    pub image: *const u8,
    pub image_size: usize,
    pub debug_image: *const u8,
    pub debug_image_size: usize,
}

/// The callbacks change what lies behind it, so it is always handled by pointer.
#[repr(C)]
pub struct Walk {
    pub registers: *const u64,
    pub valid: u64,
    pub read: unsafe extern "C" fn(*const Walk, u64, *mut c_void, usize) -> bool,
    pub read_word: unsafe extern "C" fn(*const Walk, u64, *mut u64) -> bool,
    pub report: unsafe extern "C" fn(*const Walk, *const u64, u64) -> bool,
    pub ignored: u64,
    pub stack: *const u8,
    pub stack_start: u64,
    pub stack_size: u64,
}

#[repr(C)]
pub enum End {
    Outermost,
    Error,
}

#[repr(C)]
pub struct Unwinder {
    pub abi: u32,
    pub version: extern "C" fn() -> *const c_char,
    pub create: unsafe extern "C" fn(&'static Target, *const Module, usize) -> *mut c_void,
    pub destroy: unsafe extern "C" fn(*mut c_void),
    pub walk: unsafe extern "C" fn(*mut c_void, *const Walk) -> End,
}
