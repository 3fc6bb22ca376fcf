//! What a file keeps when its content is replaced.

use std::fs::{self, File};
use std::io;
use std::path::Path;

/// Renaming over a file asks only its folder, and root is never asked, so this asks the file.
pub(super) fn check_writable(path: &Path) -> io::Result<()> {
    if fs::metadata(path)?.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    #[cfg(unix)]
    rustix::fs::access(path, rustix::fs::Access::WRITE_OK)?;
    Ok(())
}

/// Gives `new` the owner, mode and attributes of the file at `old`, and tells whether it can then
/// stand in for that file. It cannot if that has other names too, or an owner that only root may give.
pub(super) fn pass_on(old: &Path, new: &File) -> io::Result<bool> {
    let metadata = fs::metadata(old)?;
    #[cfg(not(unix))]
    let can_stand_in = true;
    #[cfg(unix)]
    let can_stand_in = {
        use std::os::unix::fs::{MetadataExt, fchown};
        let (owner, group, made) = (metadata.uid(), metadata.gid(), new.metadata()?);
        let has_owner = (made.uid() == owner && made.gid() == group)
            || fchown(new, Some(owner), Some(group)).is_ok();
        has_owner && metadata.nlink() == 1
    };
    #[cfg(target_os = "linux")]
    copy_attributes(old, new);
    new.set_permissions(metadata.permissions())?;
    Ok(can_stand_in)
}

/// Access control lists are among them. Those that only the system may set, it sets by itself.
#[cfg(target_os = "linux")]
fn copy_attributes(old: &Path, new: &File) {
    use rustix::buffer::spare_capacity;
    use rustix::fs::{XattrFlags, fsetxattr, getxattr, listxattr};

    /// Linux's limit, both for the list of names and for one value.
    const MAX_BYTES: usize = 1 << 16;
    let mut names = Vec::with_capacity(MAX_BYTES);
    let _ = listxattr(old, spare_capacity(&mut names));
    for name in names
        .split(|&byte| byte == 0)
        .filter(|name| !name.is_empty())
    {
        let mut value = Vec::with_capacity(MAX_BYTES);
        if getxattr(old, name, spare_capacity(&mut value)).is_ok() {
            let _ = fsetxattr(new, name, &value, XattrFlags::empty());
        }
    }
}
