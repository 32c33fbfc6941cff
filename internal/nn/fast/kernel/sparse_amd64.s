//go:build !noasm

#include "textflag.h"
#include "go_asm.h"

// A row lives in Y0-Y3 or Z0-Z1 (Narrow), Y0-Y7 or Z0-Z3 (Wide). These apply OP(byte offset, register) to it.
#define NARROW(OP) OP(0, Y0); OP(32, Y1); OP(64, Y2); OP(96, Y3)
#define WIDE(OP) NARROW(OP); OP(128, Y4); OP(160, Y5); OP(192, Y6); OP(224, Y7)

#define NARROW512(OP) OP(0, Z0); OP(64, Z1)
#define WIDE512(OP) NARROW512(OP); OP(128, Z2); OP(192, Z3)

// DI walks the dense rows in order; AX points at a row picked by number; Y8 is a broadcast value.
#define ZERO(at, Y) VXORPS Y, Y, Y
#define LOAD(at, Y) VMOVUPS at(DI), Y
#define STORE(at, Y) VMOVUPS Y, at(DI)
#define LOAD_PICKED(at, Y) VMOVUPS at(AX), Y
#define ADD_PICKED(at, Y) VADDPS at(AX), Y, Y
#define FMA_PICKED(at, Y) VFMADD231PS at(AX), Y8, Y
#define FMA_PICKED512(at, Z) VFMADD231PS at(AX), Z8, Z
#define ADD_TO_PICKED(at, Y) VADDPS at(AX), Y, Y9; VMOVUPS Y9, at(AX)
#define FMA_TO_PICKED(at, Y) VMOVUPS at(AX), Y9; VFMADD231PS Y, Y8, Y9; VMOVUPS Y9, at(AX)
#define ADD_TO_PICKED512(at, Z) VADDPS at(AX), Z, Z9; VMOVUPS Z9, at(AX)
#define FMA_TO_PICKED512(at, Z) VMOVUPS at(AX), Z9; VFMADD231PS Z, Z8, Z9; VMOVUPS Z9, at(AX)

// OPEN unpacks the Sparse at AX into R8 (Start), R9 (Channel) and R10 (Value).
#define OPEN \
	MOVQ Sparse_Start(AX), R8;   \
	MOVQ Sparse_Channel(AX), R9; \
	MOVQ Sparse_Value(AX), R10

// NEXT_VECTOR reads an id from SI and sets BX and DX to the bounds of its entries.
#define NEXT_VECTOR \
	MOVL (SI), AX;       \
	ADDQ $4, SI;         \
	MOVL (R8)(AX*4), BX; \
	MOVL 4(R8)(AX*4), DX

// PICK points AX at the row of the matrix R11 that entry BX names.
#define PICK(shift) \
	MOVBLZX (R9)(BX*1), AX; \
	SHLL    $shift, AX;     \
	ADDQ    R11, AX

// PREFETCH asks for the Wide row that lies R13 floats after AX.
#define PREFETCH \
	PREFETCHT1 (AX)(R13*4);    \
	PREFETCHT1 64(AX)(R13*4);  \
	PREFETCHT1 128(AX)(R13*4); \
	PREFETCHT1 192(AX)(R13*4)

// STREAM asks for the cache line at R13, and moves R13 on as far as R12.
#define STREAM PREFETCHT1 (R13); ADDQ $64, R13; CMPQ R13, R12; CMOVQCC R12, R13

#define VALUE VBROADCASTSS (R10)(BX*4), Y8
#define VALUE512 VBROADCASTSS (R10)(BX*4), Z8
#define VALUE_AHEAD VALUE; PREFETCH
#define VALUE512_AHEAD VALUE512; PREFETCH
#define VALUE_STREAM VALUE; STREAM
#define VALUE512_STREAM VALUE512; STREAM

// EACH_ENTRY runs, for each of CX vectors: BEFORE, then DURING for each entry, then AFTER.
#define EACH_ENTRY(ROW, shift, READ, BEFORE, DURING, AFTER, vector, entry, last) \
vector:                          \
	NEXT_VECTOR;                 \
	ROW(BEFORE);                 \
	CMPL BX, DX;                 \
	JEQ  last;                   \
	PCALIGN $32;                 \
entry:                           \
	PICK(shift);                 \
	READ;                        \
	ROW(DURING);                 \
	INCL BX;                     \
	CMPL BX, DX;                 \
	JNE  entry;                  \
last:                            \
	ROW(AFTER);                  \
	ADDQ $(1<<shift), DI;        \
	DECQ CX;                     \
	JNZ  vector;                 \
	VZEROUPPER;                  \
	RET

// NARROW_PRODUCTS is EACH_ENTRY with a shortcut for a vector of just the channels 0 to 15, which is
// a cell with no black pixel. Without the loop, the CPU overlaps the sums of several vectors.
#define KNOWN(i, ROW, FMA, V) VBROADCASTSS (4*(i))(R10)(BX*4), V; LEAQ (128*(i))(R11), AX; ROW(FMA)
#define FOUR_KNOWN(i, ROW, FMA, V) KNOWN(i, ROW, FMA, V); KNOWN(i+1, ROW, FMA, V); KNOWN(i+2, ROW, FMA, V); KNOWN(i+3, ROW, FMA, V)
#define NARROW_PRODUCTS(ROW, FMA, V, vector, entry, last) \
vector:                          \
	NEXT_VECTOR;                 \
	ROW(ZERO);                   \
	CMPL BX, DX;                 \
	JEQ  last;                   \
	LEAL 16(BX), AX;             \
	CMPL AX, DX;                 \
	JNE  entry;                  \
	CMPB 15(R9)(BX*1), $15;      \
	JNE  entry;                  \
	FOUR_KNOWN(0, ROW, FMA, V);  \
	FOUR_KNOWN(4, ROW, FMA, V);  \
	FOUR_KNOWN(8, ROW, FMA, V);  \
	FOUR_KNOWN(12, ROW, FMA, V); \
	JMP  last;                   \
	PCALIGN $32;                 \
entry:                           \
	PICK(7);                     \
	VBROADCASTSS (R10)(BX*4), V; \
	ROW(FMA);                    \
	INCL BX;                     \
	CMPL BX, DX;                 \
	JNE  entry;                  \
last:                            \
	ROW(STORE);                  \
	ADDQ $128, DI;               \
	DECQ CX;                     \
	JNZ  vector;                 \
	VZEROUPPER;                  \
	RET

#define NOTHING(at, Y)
#define WIDE_MATRIX (4*const_Wide*const_Wide)

TEXT ·productsAVX(SB), NOSPLIT, $0-96
	MOVQ  p_base+0(FP), DI
	MOVQ  x+24(FP), AX
	MOVQ  ids_base+32(FP), SI
	MOVQ  ids_len+40(FP), CX
	MOVQ  w_base+56(FP), R11
	MOVQ  ahead+88(FP), R13
	LEAQ  (2*WIDE_MATRIX)(R11), R12
	OPEN
	TESTQ CX, CX
	JZ    empty
	CMPB  ·use512(SB), $0
	JNE   with512
	CMPQ  width+80(FP), $const_Wide
	JNE   narrow
	TESTQ R13, R13
	JZ    near
	JNS   far
	LEAQ  WIDE_MATRIX(R11), R13
	EACH_ENTRY(WIDE, 8, VALUE_STREAM, ZERO, FMA_PICKED, STORE, stream, streamEntry, streamLast)
	EACH_ENTRY(WIDE, 8, VALUE, ZERO, FMA_PICKED, STORE, near, nearEntry, nearLast)
	EACH_ENTRY(WIDE, 8, VALUE_AHEAD, ZERO, FMA_PICKED, STORE, far, farEntry, farLast)
	NARROW_PRODUCTS(NARROW, FMA_PICKED, Y8, narrow, narrowEntry, narrowLast)

with512:
	CMPQ  width+80(FP), $const_Wide
	JNE   narrow512
	TESTQ R13, R13
	JZ    near512
	JNS   far512
	LEAQ  WIDE_MATRIX(R11), R13
	EACH_ENTRY(WIDE512, 8, VALUE512_STREAM, ZERO, FMA_PICKED512, STORE, stream512, stream512Entry, stream512Last)
	EACH_ENTRY(WIDE512, 8, VALUE512, ZERO, FMA_PICKED512, STORE, near512, near512Entry, near512Last)
	EACH_ENTRY(WIDE512, 8, VALUE512_AHEAD, ZERO, FMA_PICKED512, STORE, far512, far512Entry, far512Last)
	NARROW_PRODUCTS(NARROW512, FMA_PICKED512, Z8, narrow512, narrow512Entry, narrow512Last)

empty:
	RET

TEXT ·outerAVX(SB), NOSPLIT, $0-88
	MOVQ  dw_base+0(FP), R11
	MOVQ  x+24(FP), AX
	MOVQ  ids_base+32(FP), SI
	MOVQ  ids_len+40(FP), CX
	MOVQ  dp_base+56(FP), DI
	OPEN
	TESTQ CX, CX
	JZ    empty
	CMPB  ·use512(SB), $0
	JNE   with512
	CMPQ  width+80(FP), $const_Wide
	JEQ   wide
	EACH_ENTRY(NARROW, 7, VALUE, LOAD, FMA_TO_PICKED, NOTHING, narrow, narrowEntry, narrowLast)
	EACH_ENTRY(WIDE, 8, VALUE, LOAD, FMA_TO_PICKED, NOTHING, wide, wideEntry, wideLast)

with512:
	CMPQ width+80(FP), $const_Wide
	JEQ  wide512
	EACH_ENTRY(NARROW512, 7, VALUE512, LOAD, FMA_TO_PICKED512, NOTHING, narrow512, narrow512Entry, narrow512Last)
	EACH_ENTRY(WIDE512, 8, VALUE512, LOAD, FMA_TO_PICKED512, NOTHING, wide512, wide512Entry, wide512Last)

empty:
	RET

// DOT leaves in Y eight partial sums of the picked row times the row in registers.
#define DOT(Y) \
	VMULPS      (AX), Y0, Y;     \
	VMULPS      32(AX), Y1, Y9;  \
	VFMADD231PS 64(AX), Y2, Y;   \
	VFMADD231PS 96(AX), Y3, Y9;  \
	VFMADD231PS 128(AX), Y4, Y;  \
	VFMADD231PS 160(AX), Y5, Y9; \
	VFMADD231PS 192(AX), Y6, Y;  \
	VFMADD231PS 224(AX), Y7, Y9; \
	VADDPS      Y9, Y, Y

#define DOT512(Y) \
	VMULPS        (AX), Z0, Z8;    \
	VFMADD231PS   64(AX), Z1, Z8;  \
	VFMADD231PS   128(AX), Z2, Z8; \
	VFMADD231PS   192(AX), Z3, Z8; \
	VEXTRACTF32X8 $1, Z8, Y9;      \
	VADDPS        Y9, Y8, Y

#define DOT_AHEAD(Y) DOT(Y); PREFETCH
#define DOT512_AHEAD(Y) DOT512(Y); PREFETCH

// SUM_LANES leaves the sums of Y10 and Y11 in the two low floats of X10.
#define SUM_LANES \
	VUNPCKLPS    Y11, Y10, Y9;  \
	VUNPCKHPS    Y11, Y10, Y10; \
	VADDPS       Y9, Y10, Y10;  \
	VEXTRACTF128 $1, Y10, X9;   \
	VADDPS       X9, X10, X10;  \
	VMOVHLPS     X10, X10, X9;  \
	VADDPS       X9, X10, X10

// EACH_DOT takes two entries at a time, which share the sum across lanes.
#define EACH_DOT(ROW, ONE, vector, pair, odd, next) \
vector:                             \
	NEXT_VECTOR;                    \
	ROW(LOAD);                      \
	DECL    DX;                     \
	CMPL    BX, DX;                 \
	JGE     odd;                    \
	PCALIGN $32;                    \
pair:                               \
	PICK(8);                        \
	ONE(Y10);                       \
	INCL    BX;                     \
	PICK(8);                        \
	ONE(Y11);                       \
	SUM_LANES;                      \
	VMOVSD  -4(R12)(BX*4), X9;      \
	VADDPS  X9, X10, X10;           \
	VMOVSD  X10, -4(R12)(BX*4);     \
	INCL    BX;                     \
	CMPL    BX, DX;                 \
	JLT     pair;                   \
odd:                                \
	JNE     next;                   \
	PICK(8);                        \
	ONE(Y10);                       \
	VMOVAPS Y10, Y11;               \
	SUM_LANES;                      \
	VADDSS  (R12)(BX*4), X10, X10;  \
	VMOVSS  X10, (R12)(BX*4);       \
next:                               \
	ADDQ    $256, DI;               \
	DECQ    CX;                     \
	JNZ     vector;                 \
	VZEROUPPER;                     \
	RET

TEXT ·dotsAVX(SB), NOSPLIT, $0-112
	MOVQ  dx_base+0(FP), R12
	MOVQ  x+24(FP), AX
	MOVQ  ids_base+32(FP), SI
	MOVQ  ids_len+40(FP), CX
	MOVQ  dp_base+56(FP), DI
	MOVQ  w_base+80(FP), R11
	MOVQ  ahead+104(FP), R13
	OPEN
	TESTQ CX, CX
	JZ    empty
	CMPB  ·use512(SB), $0
	JNE   with512
	TESTQ R13, R13
	JNZ   far
	EACH_DOT(WIDE, DOT, near, nearPair, nearOdd, nearNext)
	EACH_DOT(WIDE, DOT_AHEAD, far, farPair, farOdd, farNext)

with512:
	TESTQ R13, R13
	JNZ   far512
	EACH_DOT(WIDE512, DOT512, near512, near512Pair, near512Odd, near512Next)
	EACH_DOT(WIDE512, DOT512_AHEAD, far512, far512Pair, far512Odd, far512Next)

empty:
	RET

// PICK_INDEXED points AX at the row of the matrix R11 that the index at `from` names, less R10.
#define PICK_INDEXED(from, shift) \
	MOVL (from), AX; \
	SUBQ R10, AX;    \
	SHLQ $shift, AX; \
	ADDQ R11, AX

#define GATHER(ROW, shift, start, sum, term) \
start:                       \
	SHRQ $(shift-2), CX;     \
	LEAQ (CX*4), R12;        \
sum:                         \
	MOVQ    R8, AX;          \
	TESTQ   AX, AX;          \
	CMOVQEQ DI, AX;          \
	ROW(LOAD_PICKED);        \
	MOVQ    SI, BX;          \
	MOVQ    R9, DX;          \
term:                        \
	PICK_INDEXED(BX, shift); \
	ROW(ADD_PICKED);         \
	ADDQ R12, BX;            \
	DECQ DX;                 \
	JNZ  term;               \
	ROW(STORE);              \
	ADDQ $4, SI;             \
	ADDQ $(1<<shift), DI;    \
	DECQ CX;                 \
	JNZ  sum;                \
	VZEROUPPER;              \
	RET

TEXT ·gatherAVX(SB), NOSPLIT, $0-120
	MOVQ  y_base+0(FP), DI
	MOVQ  y_len+8(FP), CX
	MOVQ  first_base+24(FP), R8
	MOVQ  p_base+48(FP), R11
	MOVQ  index_base+72(FP), SI
	MOVQ  base+96(FP), R10
	MOVQ  fan+104(FP), R9
	TESTQ CX, CX
	JZ    empty
	CMPB  ·use512(SB), $0
	JNE   with512
	CMPQ  width+112(FP), $const_Wide
	JEQ   wide
	GATHER(NARROW, 7, narrow, narrowSum, narrowTerm)
	GATHER(WIDE, 8, wide, wideSum, wideTerm)

with512:
	CMPQ width+112(FP), $const_Wide
	JEQ  wide512
	GATHER(NARROW512, 7, narrow512, narrow512Sum, narrow512Term)
	GATHER(WIDE512, 8, wide512, wide512Sum, wide512Term)

empty:
	RET

#define SCATTER(ROW, shift, ADD, each) \
each:                        \
	PICK_INDEXED(SI, shift); \
	ROW(LOAD);               \
	ROW(ADD);                \
	ADDQ $4, SI;             \
	ADDQ $(1<<shift), DI;    \
	DECQ CX;                 \
	JNZ  each;               \
	VZEROUPPER;              \
	RET

TEXT ·scatterAVX(SB), NOSPLIT, $0-88
	MOVQ  dp_base+0(FP), R11
	MOVQ  dy_base+24(FP), DI
	MOVQ  index_base+48(FP), SI
	MOVQ  index_len+56(FP), CX
	MOVQ  base+72(FP), R10
	TESTQ CX, CX
	JZ    empty
	CMPB  ·use512(SB), $0
	JNE   with512
	CMPQ  width+80(FP), $const_Wide
	JEQ   wide
	SCATTER(NARROW, 7, ADD_TO_PICKED, narrow)
	SCATTER(WIDE, 8, ADD_TO_PICKED, wide)

with512:
	CMPQ width+80(FP), $const_Wide
	JEQ  wide512
	SCATTER(NARROW512, 7, ADD_TO_PICKED512, narrow512)
	SCATTER(WIDE512, 8, ADD_TO_PICKED512, wide512)

empty:
	RET

// Eight floats at a time: all are stored, the kept ones first, and the cursor BX passes those.
TEXT ·compressAVX(SB), NOSPLIT, $0-120
	MOVQ   ends_base+0(FP), R8
	MOVQ   ends_len+8(FP), CX
	MOVQ   channel_base+24(FP), R9
	MOVQ   value_base+48(FP), R10
	MOVQ   y_base+72(FP), SI
	MOVQ   used+104(FP), BX
	MOVQ   table+112(FP), R11
	MOVQ   $0x0808080808080808, R13
	VXORPS Y0, Y0, Y0
	TESTQ  CX, CX
	JZ     done

row:
	MOVQ width+96(FP), DX
	XORL R12, R12

eight:
	VMOVUPS   (SI), Y1
	VCMPPS    $0x16, Y0, Y1, Y2 // not (y <= 0)
	VMOVMSKPS Y2, AX
	VPMOVZXBD (R11)(AX*8), Y2
	VPERMPS   Y1, Y2, Y1
	VMOVUPS   Y1, (R10)(BX*4)
	MOVQ      (R11)(AX*8), DI
	ADDQ      R12, DI
	MOVQ      DI, (R9)(BX*1)
	POPCNTL   AX, AX
	ADDQ      AX, BX
	ADDQ      R13, R12
	ADDQ      $32, SI
	SUBQ      $8, DX
	JNZ       eight
	MOVL      BX, (R8)
	ADDQ      $4, R8
	DECQ      CX
	JNZ       row

done:
	VZEROUPPER
	RET

// Whether an id is new cannot be predicted, so this loop does not branch on it.
TEXT ·numberAVX(SB), NOSPLIT, $0-128
	MOVQ numbers_base+0(FP), DI
	MOVQ numbers_len+8(FP), CX
	MOVQ idOf_base+24(FP), R8
	MOVQ last_base+48(FP), R9
	MOVQ ids_base+72(FP), SI
	MOVQ stride+96(FP), R10
	MOVQ first+104(FP), R11
	MOVQ next+112(FP), DX
	JMP  test

each:
	MOVL    (SI), AX
	MOVL    AX, (R8)(DX*4)
	MOVL    (R9)(AX*4), BX
	CMPL    BX, R11
	CMOVLCS DX, BX
	ADCL    $0, DX
	MOVL    BX, (R9)(AX*4)
	MOVL    BX, (DI)
	LEAQ    (SI)(R10*4), SI
	ADDQ    $4, DI

test:
	DECQ CX
	JGE  each
	MOVQ DX, ret+120(FP)
	RET
