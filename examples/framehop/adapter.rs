//! framehop behind stepwind's back-end interface. Of stepwind's targets, framehop has only arm64.

mod interface;
mod sections;

use framehop::aarch64::{CacheAarch64, PtrAuthMask, UnwindRegsAarch64, UnwinderAarch64};
use framehop::{FrameAddress, Unwinder as _};
use interface::*;
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::{ptr, slice};

const EM_AARCH64: u16 = 183;

struct State {
    target: &'static Target,
    unwinder: UnwinderAarch64<&'static [u8]>,
    cache: CacheAarch64,
}

extern "C" fn version() -> *const c_char {
    concat!(env!("FRAMEHOP_VERSION"), "\0").as_ptr().cast()
}

unsafe extern "C" fn create(
    target: &'static Target,
    modules: *const Module,
    count: usize,
) -> *mut c_void {
    if target.elf_machine != EM_AARCH64 {
        return ptr::null_mut();
    }
    let mut unwinder = UnwinderAarch64::new();
    for module in (0..count).map(|index| &*modules.add(index)) {
        let sections = sections::Sections(slice::from_raw_parts(module.image, module.image_size));
        let range = module.start..module.end;
        unwinder.add_module(framehop::Module::new(String::new(), range, module.bias, sections));
    }
    Box::into_raw(Box::new(State { target, unwinder, cache: CacheAarch64::new() })).cast()
}

unsafe extern "C" fn destroy(state: *mut c_void) {
    drop(Box::from_raw(state.cast::<State>()));
}

unsafe extern "C" fn walk_stack(state: *mut c_void, walk: *const Walk) -> End {
    let State { target, unwinder, cache } = &mut *state.cast::<State>();
    let register = |index: i32| *(*walk).registers.add(index as usize);
    // stepwind's mask has the bits of a signature, and framehop's those of an address.
    let signed = target.pac_mask >= 0 && (*walk).valid >> target.pac_mask & 1 != 0;
    let mask = PtrAuthMask(if signed { !register(target.pac_mask) } else { u64::MAX });
    let (link, sp, fp) = (register(target.link), register(target.sp), register(target.fp));
    let mut registers = UnwindRegsAarch64::new_with_ptr_auth_mask(mask, link, sp, fp);
    let (stack, start) = ((*walk).stack, (*walk).stack_start);
    let word_starts = (*walk).stack_size.saturating_sub(7);
    let mut read = |address: u64| {
        let offset = address.wrapping_sub(start);
        if offset < word_starts {
            return Ok(u64::from_le(stack.add(offset as usize).cast::<u64>().read_unaligned()));
        }
        let mut word = 0;
        ((*walk).read_word)(walk, address, &mut word).then_some(word).ok_or(())
    };

    let mut frame = [MaybeUninit::<u64>::uninit(); MAX_REGISTERS];
    let valid = 1 << target.pc | 1 << target.sp | 1 << target.fp;
    let mut address = FrameAddress::from_instruction_pointer(register(target.pc));
    loop {
        frame[target.pc as usize].write(address.address());
        frame[target.sp as usize].write(registers.sp());
        frame[target.fp as usize].write(registers.fp());
        if !((*walk).report)(walk, frame.as_ptr().cast(), valid) {
            return End::Error;
        }
        let Ok(caller) = unwinder.unwind_frame(address, &mut registers, cache, &mut read) else {
            return End::Error;
        };
        match caller.and_then(FrameAddress::from_return_address) {
            Some(next) => address = next,
            None => return End::Outermost,
        }
    }
}

#[export_name = "stepwind_unwinder"]
pub static UNWINDER: Unwinder = Unwinder { abi: ABI, version, create, destroy, walk: walk_stack };
