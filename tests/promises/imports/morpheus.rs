//! Models of Morpheus.
