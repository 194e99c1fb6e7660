"""Records of attempts: the file format, where they are saved, and what is read out of them."""

from prover3d.sessions.records.file import SUFFIX, RecordWriter, read_record

__all__ = ["SUFFIX", "RecordWriter", "read_record"]
