# Shows Doxygen the names as users spell them: without the inline namespace of the instruction set.
s/::inline HEDDLE_BUILD//
s/^inline namespace HEDDLE_BUILD \{$//
s/^\}  \/\/ namespace HEDDLE_BUILD$//

# The members of tags, and of the types that views convert to, are not part of the interface.
/^struct (Avx2|Avx512|Neon|Portable|PortableOn|Sve|Sme|Rvv|Broadcast|ByLane|VectorScalar|Split|AlongI|Across|OneD|KStep|Mfma|Dmma|Fma|KokkosKernels|ViewRef|SharedView|Coefficient|VectorRef)\b.*\{$/,/^\};$/{
  /^(struct|\};)/!s/.*//
}
/^  (using )?Raw /s/.*//
/ raw;$/s/.*//
