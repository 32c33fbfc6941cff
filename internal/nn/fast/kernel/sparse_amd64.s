//go:build !noasm

#include "textflag.h"
#include "go_asm.h"
#include "rows_amd64.h"

#define IDS          SI  // the next id
#define VECTORS_LEFT CX  // ids that are still to do
#define ENTRY        BX  // the index of an entry of the Sparse
#define END_ENTRY    DX  // one past the last entry of this vector
#define STARTS       R8  // Sparse.Start
#define CHANNELS     R9  // Sparse.Channel
#define VALUES       R10 // Sparse.Value
#define AHEAD        R13 // what to prefetch: a distance in floats, or an address

#define STREAM_END R12 // in productsAsm: where prefetching stops
#define D_VALUES   R12 // in dotsAsm: dx

// OPEN unpacks the Sparse at PICKED into STARTS (Start), CHANNELS (Channel) and VALUES (Value).
#define OPEN                               \
	MOVQ Sparse_Start(PICKED), STARTS;     \
	MOVQ Sparse_Channel(PICKED), CHANNELS; \
	MOVQ Sparse_Value(PICKED), VALUES

// NEXT_VECTOR reads an id from IDS and sets ENTRY and END_ENTRY to the bounds of its entries.
#define NEXT_VECTOR                 \
	MOVL (IDS), PICKED;             \
	ADDQ $4, IDS;                   \
	MOVL (STARTS)(PICKED*4), ENTRY; \
	MOVL 4(STARTS)(PICKED*4), END_ENTRY

// PICK points PICKED at the row of the matrix MATRIX that entry ENTRY names.
#define PICK(rowShift)                   \
	MOVBLZX (CHANNELS)(ENTRY*1), PICKED; \
	SHLL    $rowShift, PICKED;           \
	ADDQ    MATRIX, PICKED

// PREFETCH asks for the Wide row that lies AHEAD floats after PICKED.
#define PREFETCH                     \
	PREFETCHT1 (PICKED)(AHEAD*4);    \
	PREFETCHT1 64(PICKED)(AHEAD*4);  \
	PREFETCHT1 128(PICKED)(AHEAD*4); \
	PREFETCHT1 192(PICKED)(AHEAD*4)

// STREAM asks for the cache line at AHEAD, and moves AHEAD on as far as STREAM_END.
#define STREAM PREFETCHT1 (AHEAD); ADDQ $64, AHEAD; CMPQ AHEAD, STREAM_END; CMOVQCC STREAM_END, AHEAD

#define VALUE VBROADCASTSS (VALUES)(ENTRY*4), Y8
#define VALUE512 VBROADCASTSS (VALUES)(ENTRY*4), Z8
#define VALUE_AHEAD VALUE; PREFETCH
#define VALUE512_AHEAD VALUE512; PREFETCH
#define VALUE_STREAM VALUE; STREAM
#define VALUE512_STREAM VALUE512; STREAM

// EACH_ENTRY runs, for each of VECTORS_LEFT vectors: BEFORE, then DURING for each entry, then AFTER.
#define EACH_ENTRY(ROW, rowShift, READ, BEFORE, DURING, AFTER, vector, entry, last) \
vector:                                                                             \
	NEXT_VECTOR;                                                                    \
	ROW(BEFORE);                                                                    \
	CMPL ENTRY, END_ENTRY;                                                          \
	JEQ  last;                                                                      \
	PCALIGN $32;                                                                    \
entry:                                                                              \
	PICK(rowShift);                                                                 \
	READ;                                                                           \
	ROW(DURING);                                                                    \
	INCL ENTRY;                                                                     \
	CMPL ENTRY, END_ENTRY;                                                          \
	JNE  entry;                                                                     \
last:                                                                               \
	ROW(AFTER);                                                                     \
	ADDQ $(1<<rowShift), DENSE;                                                     \
	DECQ VECTORS_LEFT;                                                              \
	JNZ  vector;                                                                    \
	VZEROUPPER;                                                                     \
	RET

// NARROW_PRODUCTS is EACH_ENTRY with a shortcut for a vector of just the channels 0 to 15, which is
// a cell with no black pixel. Without the loop, the CPU overlaps the sums of several vectors.
#define KNOWN(i, ROW, FMA, V) VBROADCASTSS (4*(i))(VALUES)(ENTRY*4), V; LEAQ (128*(i))(MATRIX), PICKED; ROW(FMA)
#define FOUR_KNOWN(i, ROW, FMA, V) KNOWN(i, ROW, FMA, V); KNOWN(i+1, ROW, FMA, V); KNOWN(i+2, ROW, FMA, V); KNOWN(i+3, ROW, FMA, V)
#define NARROW_PRODUCTS(ROW, FMA, V, vector, entry, last) \
vector:                                                   \
	NEXT_VECTOR;                                          \
	ROW(ZERO);                                            \
	CMPL ENTRY, END_ENTRY;                                \
	JEQ  last;                                            \
	LEAL 16(ENTRY), PICKED;                               \
	CMPL PICKED, END_ENTRY;                               \
	JNE  entry;                                           \
	CMPB 15(CHANNELS)(ENTRY*1), $15;                      \
	JNE  entry;                                           \
	FOUR_KNOWN(0, ROW, FMA, V);                           \
	FOUR_KNOWN(4, ROW, FMA, V);                           \
	FOUR_KNOWN(8, ROW, FMA, V);                           \
	FOUR_KNOWN(12, ROW, FMA, V);                          \
	JMP  last;                                            \
	PCALIGN $32;                                          \
entry:                                                    \
	PICK(NARROW_SHIFT);                                   \
	VBROADCASTSS (VALUES)(ENTRY*4), V;                    \
	ROW(FMA);                                             \
	INCL ENTRY;                                           \
	CMPL ENTRY, END_ENTRY;                                \
	JNE  entry;                                           \
last:                                                     \
	ROW(STORE);                                           \
	ADDQ $(1<<NARROW_SHIFT), DENSE;                       \
	DECQ VECTORS_LEFT;                                    \
	JNZ  vector;                                          \
	VZEROUPPER;                                           \
	RET

#define NOTHING(at, Y)
#define WIDE_MATRIX (4*const_Wide*const_Wide)

// p[i] = Σ over the entries e of vector ids[i] of x.Value[e]·w[x.Channel[e]]
TEXT ·productsAsm(SB), NOSPLIT, $0-96
	MOVQ  p_base+0(FP), DENSE
	MOVQ  x+24(FP), PICKED
	MOVQ  ids_base+32(FP), IDS
	MOVQ  ids_len+40(FP), VECTORS_LEFT
	MOVQ  w_base+56(FP), MATRIX
	MOVQ  ahead+88(FP), AHEAD
	LEAQ  (2*WIDE_MATRIX)(MATRIX), STREAM_END
	OPEN
	TESTQ VECTORS_LEFT, VECTORS_LEFT
	JZ    empty
	CMPB  ·use512(SB), $0
	JNE   with512
	CMPQ  width+80(FP), $const_Wide
	JNE   narrow
	TESTQ AHEAD, AHEAD
	JZ    near
	JNS   far
	LEAQ  WIDE_MATRIX(MATRIX), AHEAD
	EACH_ENTRY(WIDE, WIDE_SHIFT, VALUE_STREAM, ZERO, FMA_PICKED, STORE, stream, streamEntry, streamLast)
	EACH_ENTRY(WIDE, WIDE_SHIFT, VALUE, ZERO, FMA_PICKED, STORE, near, nearEntry, nearLast)
	EACH_ENTRY(WIDE, WIDE_SHIFT, VALUE_AHEAD, ZERO, FMA_PICKED, STORE, far, farEntry, farLast)
	NARROW_PRODUCTS(NARROW, FMA_PICKED, Y8, narrow, narrowEntry, narrowLast)

with512:
	CMPQ  width+80(FP), $const_Wide
	JNE   narrow512
	TESTQ AHEAD, AHEAD
	JZ    near512
	JNS   far512
	LEAQ  WIDE_MATRIX(MATRIX), AHEAD
	EACH_ENTRY(WIDE512, WIDE_SHIFT, VALUE512_STREAM, ZERO, FMA_PICKED512, STORE, stream512, stream512Entry, stream512Last)
	EACH_ENTRY(WIDE512, WIDE_SHIFT, VALUE512, ZERO, FMA_PICKED512, STORE, near512, near512Entry, near512Last)
	EACH_ENTRY(WIDE512, WIDE_SHIFT, VALUE512_AHEAD, ZERO, FMA_PICKED512, STORE, far512, far512Entry, far512Last)
	NARROW_PRODUCTS(NARROW512, FMA_PICKED512, Z8, narrow512, narrow512Entry, narrow512Last)

empty:
	RET

// dw[x.Channel[e]] += x.Value[e]·dp[i], for each entry e of each vector ids[i]
TEXT ·outerAsm(SB), NOSPLIT, $0-88
	MOVQ  dw_base+0(FP), MATRIX
	MOVQ  x+24(FP), PICKED
	MOVQ  ids_base+32(FP), IDS
	MOVQ  ids_len+40(FP), VECTORS_LEFT
	MOVQ  dp_base+56(FP), DENSE
	OPEN
	TESTQ VECTORS_LEFT, VECTORS_LEFT
	JZ    empty
	CMPB  ·use512(SB), $0
	JNE   with512
	CMPQ  width+80(FP), $const_Wide
	JEQ   wide
	EACH_ENTRY(NARROW, NARROW_SHIFT, VALUE, LOAD, FMA_TO_PICKED, NOTHING, narrow, narrowEntry, narrowLast)
	EACH_ENTRY(WIDE, WIDE_SHIFT, VALUE, LOAD, FMA_TO_PICKED, NOTHING, wide, wideEntry, wideLast)

with512:
	CMPQ width+80(FP), $const_Wide
	JEQ  wide512
	EACH_ENTRY(NARROW512, NARROW_SHIFT, VALUE512, LOAD, FMA_TO_PICKED512, NOTHING, narrow512, narrow512Entry, narrow512Last)
	EACH_ENTRY(WIDE512, WIDE_SHIFT, VALUE512, LOAD, FMA_TO_PICKED512, NOTHING, wide512, wide512Entry, wide512Last)

empty:
	RET

// DOT leaves in Y eight partial sums of the picked row times the row in registers.
#define DOT(Y)                       \
	VMULPS      (PICKED), Y0, Y;     \
	VMULPS      32(PICKED), Y1, Y9;  \
	VFMADD231PS 64(PICKED), Y2, Y;   \
	VFMADD231PS 96(PICKED), Y3, Y9;  \
	VFMADD231PS 128(PICKED), Y4, Y;  \
	VFMADD231PS 160(PICKED), Y5, Y9; \
	VFMADD231PS 192(PICKED), Y6, Y;  \
	VFMADD231PS 224(PICKED), Y7, Y9; \
	VADDPS      Y9, Y, Y

#define DOT512(Y)                      \
	VMULPS        (PICKED), Z0, Z8;    \
	VFMADD231PS   64(PICKED), Z1, Z8;  \
	VFMADD231PS   128(PICKED), Z2, Z8; \
	VFMADD231PS   192(PICKED), Z3, Z8; \
	VEXTRACTF32X8 $1, Z8, Y9;          \
	VADDPS        Y9, Y8, Y

#define DOT_AHEAD(Y) DOT(Y); PREFETCH
#define DOT512_AHEAD(Y) DOT512(Y); PREFETCH

// SUM_LANES leaves the sums of Y10 and Y11 in the two low floats of X10.
#define SUM_LANES               \
	VUNPCKLPS    Y11, Y10, Y9;  \
	VUNPCKHPS    Y11, Y10, Y10; \
	VADDPS       Y9, Y10, Y10;  \
	VEXTRACTF128 $1, Y10, X9;   \
	VADDPS       X9, X10, X10;  \
	VMOVHLPS     X10, X10, X9;  \
	VADDPS       X9, X10, X10

// EACH_DOT takes two entries at a time, which share the sum across lanes.
#define EACH_DOT(ROW, ONE, vector, pair, odd, next) \
vector:                                             \
	NEXT_VECTOR;                                    \
	ROW(LOAD);                                      \
	DECL    END_ENTRY;                              \
	CMPL    ENTRY, END_ENTRY;                       \
	JGE     odd;                                    \
	PCALIGN $32;                                    \
pair:                                               \
	PICK(WIDE_SHIFT);                               \
	ONE(Y10);                                       \
	INCL    ENTRY;                                  \
	PICK(WIDE_SHIFT);                               \
	ONE(Y11);                                       \
	SUM_LANES;                                      \
	VMOVSD  -4(D_VALUES)(ENTRY*4), X9;              \
	VADDPS  X9, X10, X10;                           \
	VMOVSD  X10, -4(D_VALUES)(ENTRY*4);             \
	INCL    ENTRY;                                  \
	CMPL    ENTRY, END_ENTRY;                       \
	JLT     pair;                                   \
odd:                                                \
	JNE     next;                                   \
	PICK(WIDE_SHIFT);                               \
	ONE(Y10);                                       \
	VMOVAPS Y10, Y11;                               \
	SUM_LANES;                                      \
	VADDSS  (D_VALUES)(ENTRY*4), X10, X10;          \
	VMOVSS  X10, (D_VALUES)(ENTRY*4);               \
next:                                               \
	ADDQ    $(1<<WIDE_SHIFT), DENSE;                \
	DECQ    VECTORS_LEFT;                           \
	JNZ     vector;                                 \
	VZEROUPPER;                                     \
	RET

// dx[e] += w[x.Channel[e]] · dp[i], for each entry e of each vector ids[i]
TEXT ·dotsAsm(SB), NOSPLIT, $0-112
	MOVQ  dx_base+0(FP), D_VALUES
	MOVQ  x+24(FP), PICKED
	MOVQ  ids_base+32(FP), IDS
	MOVQ  ids_len+40(FP), VECTORS_LEFT
	MOVQ  dp_base+56(FP), DENSE
	MOVQ  w_base+80(FP), MATRIX
	MOVQ  ahead+104(FP), AHEAD
	OPEN
	TESTQ VECTORS_LEFT, VECTORS_LEFT
	JZ    empty
	CMPB  ·use512(SB), $0
	JNE   with512
	TESTQ AHEAD, AHEAD
	JNZ   far
	EACH_DOT(WIDE, DOT, near, nearPair, nearOdd, nearNext)
	EACH_DOT(WIDE, DOT_AHEAD, far, farPair, farOdd, farNext)

with512:
	TESTQ AHEAD, AHEAD
	JNZ   far512
	EACH_DOT(WIDE512, DOT512, near512, near512Pair, near512Odd, near512Next)
	EACH_DOT(WIDE512, DOT512_AHEAD, far512, far512Pair, far512Odd, far512Next)

empty:
	RET
