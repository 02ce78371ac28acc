//! Block signatures and updates.

use std::{
    ffi::{CString, c_char, c_void},
    ptr,
};

use super::{
    arguments::{self, Growable},
    memory::{hand_over, owned_output},
    run::{kw_run, with_run},
    status::{guard, kw_status},
};
use crate::{
    Result,
    blocks::{Manifest, Signature},
    error::{ensure, error},
    runtime::memory,
};

/// The signatures of a folder's files, or of one file or buffer. It never changes.
pub struct kw_blocks_manifest {
    manifest: Manifest,
    paths: Vec<CString>,
    unreadable: Vec<CString>,
}

impl TryFrom<Manifest> for kw_blocks_manifest {
    type Error = crate::Error;

    fn try_from(manifest: Manifest) -> Result<Self> {
        let paths = c_strings(manifest.files().iter().map(|file| &file.path))?;
        let unreadable = c_strings(manifest.unreadable().iter())?;
        Ok(Self { manifest, paths, unreadable })
    }
}

fn c_strings<'a>(texts: impl Iterator<Item = &'a String>) -> Result<Vec<CString>> {
    memory::try_collect(texts.map(|text| {
        memory::count_small(text.len())?;
        Ok(CString::new(text.as_str()).unwrap_or_default())
    }))
}

/// A block's checksums. Those of a short last block cover padding of 1, 2, .., 255, 0, 1, ..
#[repr(C)]
pub struct kw_block {
    /// From 0, rotated left by one bit before each byte is added by exclusive or.
    pub weak: u32,
    /// Its SHA-512.
    pub hash: [u8; 64],
}

const _: () = assert!(size_of::<kw_block>() == size_of::<crate::blocks::Block>());

/// One file of a manifest. What it points to lives as long as the manifest.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct kw_blocks_file {
    /// sizeof(kw_blocks_file), set by the caller.
    pub size: usize,
    /// Its path within the folder, with / between the parts. It is empty for a lone file or a buffer.
    pub path: *const c_char,
    /// Its bytes.
    pub length: u64,
    /// The bytes in a block.
    pub block_size: usize,
    /// The 64 bytes of its SHA-512.
    pub hash: *const u8,
    /// The length of `blocks`.
    pub block_count: usize,
    /// Its blocks.
    pub blocks: *const kw_block,
}

impl Default for kw_blocks_file {
    fn default() -> Self {
        Self {
            size: 0,
            path: ptr::null(),
            length: 0,
            block_size: 0,
            hash: ptr::null(),
            block_count: 0,
            blocks: ptr::null(),
        }
    }
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only integers and nullable pointers.
unsafe impl Growable for kw_blocks_file {
    const FIRST_SIZE: usize = arguments::end_of!(blocks);
}

/// The source failed, and is asked again a few times.
pub const KW_BLOCKS_RETRY: i64 = -1;
/// The source failed, and the update stops.
pub const KW_BLOCKS_STOP: i64 = -2;

/// Fills the start of `room` with the bytes of a manifest's file from `offset` on, and returns how many those are, or one
/// of the two values above. Unlike other callbacks, it runs on several threads at once.
pub type kw_fetch_fn = Option<
    unsafe extern "C" fn(user: *mut c_void, path: *const c_char, offset: u64, room: *mut u8, length: usize) -> i64,
>;

unsafe fn signature<'a>(manifest: *const kw_blocks_manifest, index: usize) -> Result<&'a Signature> {
    // SAFETY: the header's rules for pointers hold.
    let files = unsafe { arguments::reference(manifest, "manifest") }?.manifest.files();
    files
        .get(index)
        .ok_or_else(|| error!(InvalidArgument, "there is no file {index}: the manifest has {}", files.len()))
}

unsafe fn give_places(found: Vec<Option<u64>>, places: *mut i64) -> Result<()> {
    // SAFETY: the header's rules for pointers hold.
    let places = unsafe { arguments::slice_mut(places, found.len(), "the output") }?;
    places.iter_mut().zip(found).for_each(|(place, found)| *place = found.map_or(-1, |found| found as i64));
    Ok(())
}

/// Describes a buffer. A `block_size` of 0 means 16384.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_blocks_sign_bytes(
    bytes: *const u8,
    length: usize,
    block_size: usize,
    run: *const kw_run,
    manifest: *mut *mut kw_blocks_manifest,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(manifest, "manifest", || {
            with_run(run, |run| Manifest::of_bytes(arguments::slice(bytes, length, "bytes")?, block_size, run))
                .and_then(TryInto::try_into)
        })
    })
}

/// Describes a file, or the regular files below a folder without following links. `pattern` is NULL, or a regular
/// expression that must match a file's whole path within the folder.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_blocks_sign_path(
    path: *const c_char,
    block_size: usize,
    pattern: *const c_char,
    run: *const kw_run,
    manifest: *mut *mut kw_blocks_manifest,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(manifest, "manifest", || {
            let pattern = (!pattern.is_null()).then(|| arguments::text(pattern, "pattern")).transpose()?;
            with_run(run, |run| Manifest::of_path(arguments::path(path, "path")?, block_size, pattern, run))
                .and_then(TryInto::try_into)
        })
    })
}

/// Reads what kw_blocks_save gave. A manifest whose paths could leave a folder is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_blocks_load(
    bytes: *const u8,
    length: usize,
    manifest: *mut *mut kw_blocks_manifest,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(manifest, "manifest", || {
            Manifest::load(arguments::slice(bytes, length, "bytes")?).and_then(TryInto::try_into)
        })
    })
}

/// Gives a manifest as bytes, for kw_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_blocks_save(
    manifest: *const kw_blocks_manifest,
    bytes: *mut *mut u8,
    length: *mut usize,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let (bytes, saved) =
            (owned_output(bytes, "bytes")?, arguments::reference(manifest, "manifest")?.manifest.save()?);
        arguments::output(length, "length")?.write(saved.len());
        hand_over(saved).map(|copy| *bytes = copy)
    })
}

/// Gives the number of files, and of those left out because they could not be read. Each output may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_blocks_count(
    manifest: *const kw_blocks_manifest,
    files: *mut usize,
    unreadable: *mut usize,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let manifest = arguments::reference(manifest, "manifest")?;
        arguments::copy_out(&[manifest.paths.len()], files, "files").and(arguments::copy_out(
            &[manifest.unreadable.len()],
            unreadable,
            "unreadable",
        ))
    })
}

/// Gives one of the files, which are in the order of their paths.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_blocks_describe(
    manifest: *const kw_blocks_manifest,
    index: usize,
    file: *mut kw_blocks_file,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let (Signature { length, block_size, hash, blocks, .. }, path) =
            (signature(manifest, index)?, arguments::reference(manifest, "manifest")?.paths[index].as_ptr());
        let found = kw_blocks_file {
            size: 0,
            path,
            length: *length,
            block_size: *block_size,
            hash: hash.as_ptr(),
            block_count: blocks.len(),
            blocks: blocks.as_ptr().cast(),
        };
        arguments::growable_output(file, "file").map(|write| write(found))
    })
}

/// Gives why a file or folder was left out. The text lives as long as the manifest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_blocks_unreadable(
    manifest: *const kw_blocks_manifest,
    index: usize,
    message: *mut *const c_char,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let messages = &arguments::reference(manifest, "manifest")?.unreadable;
        ensure!(
            index < messages.len(),
            InvalidArgument,
            "there is no message {index}: the manifest has {}",
            messages.len()
        );
        arguments::output(message, "message")?.write(messages[index].as_ptr());
        Ok(())
    })
}

/// Gives for each block of b's file the lowest block of a's file that has the same checksums, or -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_blocks_diff(
    a: *const kw_blocks_manifest,
    a_index: usize,
    b: *const kw_blocks_manifest,
    b_index: usize,
    blocks: *mut i64,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe { give_places(signature(a, a_index)?.diff(signature(b, b_index)?)?, blocks) })
}

/// Gives for each block of a manifest's file the lowest offset at which a buffer holds it, or -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_blocks_search_bytes(
    manifest: *const kw_blocks_manifest,
    index: usize,
    bytes: *const u8,
    length: usize,
    run: *const kw_run,
    offsets: *mut i64,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        give_places(
            with_run(run, |run| {
                signature(manifest, index)?.search_bytes(arguments::slice(bytes, length, "bytes")?, run)
            })?,
            offsets,
        )
    })
}

/// Like kw_blocks_search_bytes, in a file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_blocks_search_file(
    manifest: *const kw_blocks_manifest,
    index: usize,
    path: *const c_char,
    run: *const kw_run,
    offsets: *mut i64,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        give_places(
            with_run(run, |run| signature(manifest, index)?.search_file(arguments::path(path, "path")?, run))?,
            offsets,
        )
    })
}

/// Makes the folder `destination`, or that file if the manifest is of a lone one, match the manifest. `jobs` threads
/// fetch what is missing; 0 means 4. A file is replaced atomically, and only once its whole hash is right. After a
/// failure the next call reuses what has arrived. `fetched` is NULL or takes the bytes that were fetched.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_blocks_update(
    manifest: *const kw_blocks_manifest,
    destination: *const c_char,
    fetch: kw_fetch_fn,
    user: *mut c_void,
    jobs: usize,
    run: *const kw_run,
    fetched: *mut u64,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold, and `fetch` and its `user` may be used from any thread.
    guard(|| unsafe {
        let (fetch, user) = (fetch.ok_or_else(|| error!(InvalidArgument, "fetch is NULL"))?, user.expose_provenance());
        let forward = |path: &str, offset, room: &mut [u8]| {
            let path = CString::new(path).unwrap_or_default();
            match fetch(ptr::with_exposed_provenance_mut(user), path.as_ptr(), offset, room.as_mut_ptr(), room.len()) {
                KW_BLOCKS_STOP => Err(crate::Error::cancelled()),
                count => usize::try_from(count).map_err(|_| error!(Io, "the source failed at byte {offset}")),
            }
        };
        let (manifest, destination) =
            (&arguments::reference(manifest, "manifest")?.manifest, arguments::path(destination, "destination")?);
        arguments::copy_out(
            &[with_run(run, |run| manifest.update(destination, &forward, jobs, run))?.fetched],
            fetched,
            "fetched",
        )
    })
}

/// Releases a manifest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_blocks_free(manifest: *mut kw_blocks_manifest) {
    // SAFETY: the header's rules for handles hold.
    unsafe { arguments::free(manifest) }
}
