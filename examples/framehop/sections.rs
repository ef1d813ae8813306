//! The sections of a little-endian ELF64 image, by name, as framehop asks for them.

use std::ops::Range;

const HEADER_SIZE: usize = 64;

pub struct Sections(pub &'static [u8]);

fn number(bytes: &[u8], offset: usize, size: usize) -> Option<usize> {
    let field = bytes.get(offset..)?.get(..size)?;
    Some(field.iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte)))
}

impl Sections {
    fn content(&self, header: &[u8]) -> Option<&'static [u8]> {
        let (sh_offset, sh_size) = (number(header, 24, 8)?, number(header, 32, 8)?);
        self.0.get(sh_offset..)?.get(..sh_size)
    }

    fn header(&self, name: &[u8]) -> Option<&'static [u8]> {
        let (e_shoff, e_shnum) = (number(self.0, 40, 8)?, number(self.0, 60, 2)?);
        let e_shstrndx = number(self.0, 62, 2)?;
        let mut headers = self.0.get(e_shoff..)?.chunks_exact(HEADER_SIZE).take(e_shnum);
        let names = self.content(headers.clone().nth(e_shstrndx)?)?;
        headers.find(|header| {
            let rest = number(header, 0, 4).and_then(|sh_name| names.get(sh_name..));
            rest.and_then(|rest| rest.strip_prefix(name)?.first()) == Some(&0)
        })
    }
}

impl framehop::ModuleSectionInfo<&'static [u8]> for Sections {
    fn base_svma(&self) -> u64 {
        0
    }

    fn section_svma_range(&mut self, name: &[u8]) -> Option<Range<u64>> {
        let header = self.header(name)?;
        let (sh_addr, sh_size) = (number(header, 16, 8)? as u64, number(header, 32, 8)? as u64);
        Some(sh_addr..sh_addr.checked_add(sh_size)?)
    }

    fn section_data(&mut self, name: &[u8]) -> Option<&'static [u8]> {
        self.content(self.header(name)?)
    }
}
