//! HIP's runtime, through hip-sys.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::{self, with_exposed_provenance_mut as pointer};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use hip_sys::hiprt::{self, hipDeviceProp_t, hipError_t, hipMemcpyKind};

use super::driver::{self, Driver, Handle, Launch, Properties};
use crate::{Error, Result, failed_to};

const STREAM_NON_BLOCKING: u32 = 1;
/// The markers of `hipModuleLaunchKernel`'s `extra` list: BUFFER_POINTER, BUFFER_SIZE and END.
const LAUNCH_PARAM: [usize; 3] = [1, 2, 3];

pub(super) struct Hip {
    device: c_int,
    modules: Mutex<Vec<Handle>>,
}

macro_rules! call {
    ($name:ident($($argument:expr),*)) => {
        check(stringify!($name), hiprt::$name($($argument),*))
    };
}

/// Calls with this device as the thread's current one.
macro_rules! enter {
    ($hip:expr, $name:ident($($argument:expr),*)) => {
        $hip.as_current(&mut || call!($name($($argument),*)))
    };
}

fn check(call: &str, status: hipError_t) -> Result<()> {
    if status == hipError_t::hipSuccess {
        return Ok(());
    }
    // SAFETY: HIP gives a static string for every status.
    let text = unsafe { CStr::from_ptr(hiprt::hipGetErrorString(status)) }.to_string_lossy();
    let message = format!("{call} failed: {text}");
    let is_full = status == hipError_t::hipErrorOutOfMemory;
    Err(if is_full {
        Error::OutOfMemory(message)
    } else {
        Error::Device(message)
    })
}

fn text(characters: &[c_char]) -> String {
    let text = CStr::from_bytes_until_nul(bytemuck::cast_slice(characters));
    text.unwrap_or_default().to_string_lossy().into()
}

pub(super) fn open(ordinal: usize) -> Result<(Hip, Properties)> {
    let mut count = 0;
    // SAFETY: each call only writes to the variable that it is given. `hipGetDeviceProperties`
    // keeps the layout of ROCm 5, which the bindings have; later ones go by another symbol.
    unsafe {
        call!(hipGetDeviceCount(&mut count)).map_err(|error| {
            Error::Unavailable(format!(
                "no AMD GPU is usable ({error}): see what `rocminfo` says, \
                 and that you may open /dev/kfd"
            ))
        })?;
        let device = driver::check_ordinal("AMD", ordinal, count)?;
        let mut raw: hipDeviceProp_t = std::mem::zeroed();
        call!(hipGetDeviceProperties(&mut raw, device))?;
        let properties = Properties {
            name: text(&raw.name),
            arch: text(&raw.gcnArchName).parse()?,
            compute_units: raw.multiProcessorCount.unsigned_abs(),
        };
        Ok((
            Hip {
                device,
                modules: Mutex::default(),
            },
            properties,
        ))
    }
}

// Each unsafe method passes on what its caller vouches for (see `Driver`), and nothing else.
#[allow(unsafe_op_in_unsafe_fn)]
impl Driver for Hip {
    fn as_current(&self, action: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        let mut previous = 0;
        // SAFETY: the ordinal is valid, and the thread gets its own device back.
        unsafe {
            call!(hipGetDevice(&mut previous))?;
            call!(hipSetDevice(self.device))?;
            action().and(call!(hipSetDevice(previous)))
        }
    }

    fn allocate(&self, bytes: usize) -> Result<u64> {
        let mut address = ptr::null_mut();
        // SAFETY: it only writes the address.
        match unsafe { enter!(self, hipMalloc(&mut address, bytes)) } {
            Err(Error::OutOfMemory(_)) => Err(driver::out_of_memory(bytes)),
            result => result.map(|()| address.expose_provenance() as u64),
        }
    }

    unsafe fn free(&self, address: u64) {
        // hipFree itself waits for the device.
        let _ = enter!(self, hipFree(pointer(address as usize)));
    }

    unsafe fn upload(&self, stream: Handle, target: u64, source: &[u8]) -> Result<()> {
        let (target, kind) = (
            pointer(target as usize),
            hipMemcpyKind::hipMemcpyHostToDevice,
        );
        enter!(
            self,
            hipMemcpyAsync(
                target,
                source.as_ptr().cast(),
                source.len(),
                kind,
                pointer(stream)
            )
        )?;
        self.synchronize(stream)
    }

    unsafe fn download(&self, stream: Handle, target: &mut [u8], source: u64) -> Result<()> {
        let (source, kind) = (
            pointer(source as usize),
            hipMemcpyKind::hipMemcpyDeviceToHost,
        );
        let (bytes, target) = (target.len(), target.as_mut_ptr().cast());
        enter!(
            self,
            hipMemcpyAsync(target, source, bytes, kind, pointer(stream))
        )?;
        self.synchronize(stream)
    }

    unsafe fn clear(&self, stream: Handle, target: u64, bytes: usize) -> Result<()> {
        enter!(
            self,
            hipMemsetAsync(pointer(target as usize), 0, bytes, pointer(stream))
        )
    }

    fn create_stream(&self) -> Result<Handle> {
        let mut stream = ptr::null_mut();
        // SAFETY: it only writes the handle.
        unsafe {
            enter!(
                self,
                hipStreamCreateWithFlags(&mut stream, STREAM_NON_BLOCKING)
            )
        }?;
        Ok(stream.expose_provenance())
    }

    unsafe fn destroy_stream(&self, stream: Handle) {
        let _ = enter!(self, hipStreamDestroy(pointer(stream)));
    }

    unsafe fn synchronize(&self, stream: Handle) -> Result<()> {
        enter!(self, hipStreamSynchronize(pointer(stream)))
    }

    fn create_event(&self) -> Result<Handle> {
        let mut event = ptr::null_mut();
        // SAFETY: it only writes the handle.
        unsafe { enter!(self, hipEventCreate(&mut event)) }?;
        Ok(event.expose_provenance())
    }

    unsafe fn destroy_event(&self, event: Handle) {
        let _ = enter!(self, hipEventDestroy(pointer(event)));
    }

    unsafe fn record(&self, stream: Handle, event: Handle) -> Result<()> {
        enter!(self, hipEventRecord(pointer(event), pointer(stream)))
    }

    unsafe fn wait_for(&self, stream: Handle, event: Handle) -> Result<()> {
        enter!(self, hipStreamWaitEvent(pointer(stream), pointer(event), 0))
    }

    unsafe fn elapsed(&self, start: Handle, end: Handle) -> Result<Duration> {
        let mut milliseconds = 0.0;
        enter!(self, hipEventSynchronize(pointer(end)))?;
        enter!(self, hipEventSynchronize(pointer(start)))?;
        enter!(
            self,
            hipEventElapsedTime(&mut milliseconds, pointer(start), pointer(end))
        )?;
        Ok(driver::from_milliseconds(milliseconds))
    }

    unsafe fn load(&self, image: &[u8], symbol: &str, _: u32) -> Result<Handle> {
        let symbol = CString::new(symbol).map_err(failed_to("name a kernel"))?;
        // Some releases keep a pointer into the image, so it is never freed.
        let image = image.to_vec().leak();
        let (mut module, mut function) = (ptr::null_mut(), ptr::null_mut());
        enter!(self, hipModuleLoadData(&mut module, image.as_ptr().cast()))?;
        self.modules
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(module.expose_provenance());
        enter!(
            self,
            hipModuleGetFunction(&mut function, module, symbol.as_ptr())
        )?;
        Ok(function.expose_provenance())
    }

    unsafe fn launch(&self, stream: Handle, function: Handle, launch: &Launch) -> Result<()> {
        let Launch {
            blocks,
            threads,
            arguments,
            ..
        } = *launch;
        let mut size = arguments.len();
        let [buffer_marker, size_marker, end] =
            LAUNCH_PARAM.map(ptr::without_provenance_mut::<c_void>);
        let buffer = arguments.as_ptr().cast_mut().cast();
        let mut extra = [
            buffer_marker,
            buffer,
            size_marker,
            (&raw mut size).cast(),
            end,
        ];
        // The kernels' LDS is static, so the launch asks for none.
        enter!(
            self,
            hipModuleLaunchKernel(
                pointer(function),
                blocks,
                1,
                1,
                threads,
                1,
                1,
                0,
                pointer(stream),
                ptr::null_mut(),
                extra.as_mut_ptr()
            )
        )
    }
}

impl Drop for Hip {
    fn drop(&mut self) {
        let modules = std::mem::take(
            self.modules
                .get_mut()
                .unwrap_or_else(PoisonError::into_inner),
        );
        // SAFETY: no stream or function is left, and the wait outlasts the kernels that still run.
        unsafe {
            let _ = enter!(self, hipDeviceSynchronize());
            for module in modules {
                let _ = enter!(self, hipModuleUnload(pointer(module)));
            }
        }
    }
}
