//! NVRTC and hipRTC, loaded at run time. The two have one interface under two prefixes.

#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr;

use crate::runtime::SharedLibrary;
use crate::{Arch, Error, Result, Sources, failed_to};

type Program = *mut c_void;
type Texts = *const *const c_char;
type GetSize = unsafe extern "C" fn(Program, *mut usize) -> c_int;
type GetBytes = unsafe extern "C" fn(Program, *mut u8) -> c_int;

pub(super) struct Rtc {
    identity: String,
    create: unsafe extern "C" fn(
        *mut Program,
        *const c_char,
        *const c_char,
        c_int,
        Texts,
        Texts,
    ) -> c_int,
    compile: unsafe extern "C" fn(Program, c_int, Texts) -> c_int,
    destroy: unsafe extern "C" fn(*mut Program) -> c_int,
    log: (GetSize, GetBytes),
    code: (GetSize, GetBytes),
}

impl Rtc {
    pub(super) fn nvrtc() -> Result<Self> {
        let names = ["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"];
        Self::bind(&SharedLibrary::of_cuda("NVRTC", &names)?, "nvrtc", "CUBIN")
    }

    pub(super) fn hiprtc() -> Result<Self> {
        let names = [
            "libhiprtc.so.7",
            "libhiprtc.so.6",
            "libhiprtc.so",
            "libhiprtc.so.5",
        ];
        Self::bind(&SharedLibrary::of_rocm("hipRTC", &names)?, "hiprtc", "Code")
    }

    fn bind(library: &SharedLibrary, prefix: &str, code: &str) -> Result<Self> {
        let name = |suffix: &str| format!("{prefix}{suffix}");
        let (mut major, mut minor) = (0, 0);
        // SAFETY: each type is the function's signature in nvrtc.h and hiprtc.h.
        unsafe {
            let version: unsafe extern "C" fn(&mut c_int, &mut c_int) -> c_int =
                library.function(&name("Version"))?;
            version(&mut major, &mut minor);
            Ok(Self {
                identity: format!("{prefix} {major}.{minor} ({})", library.name()),
                create: library.function(&name("CreateProgram"))?,
                compile: library.function(&name("CompileProgram"))?,
                destroy: library.function(&name("DestroyProgram"))?,
                log: (
                    library.function(&name("GetProgramLogSize"))?,
                    library.function(&name("GetProgramLog"))?,
                ),
                code: (
                    library.function(&name(&format!("Get{code}Size")))?,
                    library.function(&name(&format!("Get{code}")))?,
                ),
            })
        }
    }

    pub(super) fn identity(&self) -> &str {
        &self.identity
    }

    pub(super) fn options(arch: Arch) -> Vec<String> {
        let target = if arch.is_amd() {
            format!("--offload-arch={arch} -O3 -fno-strict-aliasing")
        } else {
            format!("--gpu-architecture={arch}a --device-as-default-execution-space")
        };
        target
            .split(' ')
            .chain(["-std=c++17"])
            .map(String::from)
            .collect()
    }

    pub(super) fn compile(
        &self,
        sources: &Sources,
        source: &str,
        options: &[String],
    ) -> Result<Vec<u8>> {
        let source = CTexts::new([source])?;
        let names = CTexts::new(sources.headers().map(|(name, _)| name))?;
        let headers = CTexts::new(sources.headers().map(|(_, text)| text))?;
        let options = CTexts::new(options.iter().map(String::as_str))?;
        let failure = |what: &str| Error::Device(format!("{} failed: {what}", self.identity));
        let mut program = ptr::null_mut();
        // SAFETY: the strings end in zero and outlive the program, which is destroyed once, last.
        unsafe {
            let status = (self.create)(
                &mut program,
                source.pointers[0],
                c"kernel.hip".as_ptr(),
                headers.count(),
                headers.pointers.as_ptr(),
                names.pointers.as_ptr(),
            );
            if status != 0 {
                return Err(failure(&format!("status {status}")));
            }
            let status = (self.compile)(program, options.count(), options.pointers.as_ptr());
            let code = (status == 0).then(|| fetch(program, self.code)).flatten();
            let log = fetch(program, self.log).unwrap_or_default();
            (self.destroy)(&mut program);
            code.ok_or_else(|| failure(String::from_utf8_lossy(&log).trim_end_matches('\0')))
        }
    }
}

/// # Safety
/// `program` must be alive, and the two functions a pair.
unsafe fn fetch(program: Program, (get_size, get_bytes): (GetSize, GetBytes)) -> Option<Vec<u8>> {
    let mut size = 0;
    // SAFETY: the buffer has the size that the library asked for, and room for a final zero.
    unsafe {
        if get_size(program, &mut size) != 0 {
            return None;
        }
        let mut bytes = vec![0; size + 1];
        (get_bytes(program, bytes.as_mut_ptr()) == 0).then(|| bytes[..size].into())
    }
}

/// An array of C strings.
struct CTexts {
    pointers: Vec<*const c_char>,
    _owned: Vec<CString>,
}

impl CTexts {
    fn new<'a>(texts: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let owned: Result<Vec<_>, _> = texts.into_iter().map(CString::new).collect();
        let owned = owned.map_err(failed_to("pass a source to the compiler"))?;
        Ok(Self {
            pointers: owned.iter().map(|text| text.as_ptr()).collect(),
            _owned: owned,
        })
    }

    fn count(&self) -> c_int {
        self.pointers.len() as c_int
    }
}
