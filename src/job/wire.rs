//! Values to bytes and back, for messages between workers, stored results and digests.

use std::{
    fmt::Display,
    io::{self, BufWriter, Read, Write},
};

use flate2::{Compression, bufread::DeflateDecoder, write::DeflateEncoder};
use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use crate::{Error, ErrorKind, Result, error};

const PLAIN: &str = "plain data always encodes";

pub fn encode<T: Serialize + ?Sized>(value: &T) -> Vec<u8> {
    rmp_serde::to_vec_named(value).expect(PLAIN)
}

/// Appends a value that may be huge. It is measured first, since a buffer that grows would end up twice the size.
pub fn encode_onto<T: Serialize + ?Sized>(value: &T, bytes: &mut Vec<u8>) {
    let mut size = Size(0);
    rmp_serde::encode::write_named(&mut size, value).expect(PLAIN);
    bytes.reserve_exact(size.0);
    rmp_serde::encode::write_named(bytes, value).expect(PLAIN);
}

struct Size(usize);

impl Write for Size {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    rmp_serde::from_slice(bytes).map_err(damaged)
}

fn damaged(cause: impl Display) -> Error {
    error!("The stored data is damaged ({cause}).").of_kind(ErrorKind::Damaged)
}

/// Appends a value's encoding, compressed, and then its size before compression.
pub fn encode_deflated<T: Serialize>(value: &T, bytes: &mut Vec<u8>) {
    deflate_onto(bytes, |writer| rmp_serde::encode::write_named(writer, value).expect(PLAIN));
}

/// The same for whatever `feed` writes. Higher levels take several times as long, and save little on numbers.
pub fn deflate_onto(bytes: &mut Vec<u8>, feed: impl FnOnce(&mut dyn Write)) {
    let mut writer = BufWriter::new(DeflateEncoder::new(&mut *bytes, Compression::new(2)));
    feed(&mut writer);
    let encoder = writer.into_inner().map_err(io::Error::from).expect(PLAIN);
    let size = encoder.total_in();
    encoder.finish().expect(PLAIN);
    bytes.extend(size.to_le_bytes());
}

pub fn decode_deflated<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    /// The most that DEFLATE can shrink anything.
    const BEST_RATIO: usize = 1032;
    let (deflated, size) = bytes.split_last_chunk().ok_or_else(|| damaged("it is cut short"))?;
    let size = usize::try_from(u64::from_le_bytes(*size)).ok().filter(|size| size / BEST_RATIO <= deflated.len());
    let size = size.ok_or_else(|| damaged("its stated size is impossible"))?;
    let mut inflated = Vec::new();
    inflated.try_reserve_exact(size).map_err(|_| error!("The stored data needs more memory than there is."))?;
    DeflateDecoder::new(deflated).take(size as u64).read_to_end(&mut inflated).map_err(damaged)?;
    decode(&inflated)
}

/// CRC-32, which tells whether stored bytes are still as they were written.
pub fn checksum(bytes: &[u8]) -> u32 {
    let mut checksum = flate2::Crc::new();
    // Browsers switch to optimised code only between calls.
    bytes.chunks(1 << 16).for_each(|chunk| checksum.update(chunk));
    checksum.sum()
}

/// SHA-256 of some bytes, in hexadecimal.
pub fn digest_bytes(bytes: &[u8]) -> String {
    hash(|hasher| hasher.write_all(bytes).expect("hashing cannot fail"))
}

/// SHA-256 of a value's encoding, which is never held in memory. Field names play no part in it.
pub fn digest<T: Serialize + ?Sized>(value: &T) -> String {
    hash(|hasher| rmp_serde::encode::write(hasher, value).expect(PLAIN))
}

fn hash(feed: impl FnOnce(&mut Hasher)) -> String {
    let mut hasher = Hasher(Sha256::new());
    feed(&mut hasher);
    format!("{:x}", hasher.0.finalize())
}

/// Takes a little at a time, because browsers switch to optimised code only between calls.
struct Hasher(Sha256);

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(&bytes[..bytes.len().min(1 << 16)])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// `#[serde(with = "wire::packed")]` sends a `Vec` of numbers as one run of bytes.
pub mod packed {
    use bytemuck::Pod;
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<T: Pod, S: Serializer>(values: &[T], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(values))
    }

    pub fn deserialize<'a, T: Pod, D: Deserializer<'a>>(deserializer: D) -> Result<Vec<T>, D::Error> {
        let bytes = <&[u8]>::deserialize(deserializer)?;
        if bytes.len() % size_of::<T>() != 0 {
            return Err(D::Error::custom("a list of numbers is cut short"));
        }
        Ok(bytemuck::pod_collect_to_vec(bytes))
    }
}

/// `#[serde(with = "wire::matrix")]` does the same for an `Array2`.
pub mod matrix {
    use bytemuck::Pod;
    use ndarray::Array2;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

    pub fn serialize<T: Pod, S: Serializer>(matrix: &Array2<T>, serializer: S) -> Result<S::Ok, S::Error> {
        let rows = matrix.as_standard_layout();
        let bytes = bytemuck::cast_slice(rows.as_slice().expect("standard layout is contiguous"));
        (matrix.dim(), serde_bytes::Bytes::new(bytes)).serialize(serializer)
    }

    pub fn deserialize<'a, T: Pod, D: Deserializer<'a>>(deserializer: D) -> Result<Array2<T>, D::Error> {
        let (shape, bytes) = <((usize, usize), &[u8])>::deserialize(deserializer)?;
        Array2::from_shape_vec(shape, bytemuck::pod_collect_to_vec(bytes)).map_err(D::Error::custom)
    }
}

/// The same for a matrix that several studies share.
pub mod shared_matrix {
    use std::sync::Arc;

    use ndarray::Array2;

    pub use super::matrix::serialize;

    pub fn deserialize<'a, D: serde::Deserializer<'a>>(deserializer: D) -> Result<Arc<Array2<f32>>, D::Error> {
        super::matrix::deserialize(deserializer).map(Arc::new)
    }
}
