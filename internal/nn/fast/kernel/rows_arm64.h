// What the NEON routines share. They do the AVX2 routines' operations on each float, in the same order.

// Go's assembler lacks these instructions on four floats. They take the registers' numbers, and set d.
#define FADD(n, m, d) WORD $(0x4e20d400 | (m)<<16 | (n)<<5 | (d))
#define FMUL(n, m, d) WORD $(0x6e20dc00 | (m)<<16 | (n)<<5 | (d))
#define FDIV(n, m, d) WORD $(0x6e20fc00 | (m)<<16 | (n)<<5 | (d))
#define FSQRT(n, d) WORD $(0x6ea1f800 | (n)<<5 | (d))
#define AT_MOST_ZERO(n, d) WORD $(0x6ea0d800 | (n)<<5 | (d))
#define ADD_LOW_PAIR(n, d) WORD $(0x7e30d800 | (n)<<5 | (d))

#define DENSE  R0 // walks a matrix in order
#define PICKED R1 // walks the row of MATRIX that a number picked
#define MATRIX R2 // the matrix whose rows are picked

// A row lives in V0-V7 (Narrow) or V0-V15 (Wide). These apply OP(number of A, A, B, C, D) to each four of them.
#define NARROW(OP) OP(0, V0, V1, V2, V3); OP(4, V4, V5, V6, V7)
#define WIDE(OP) NARROW(OP); OP(8, V8, V9, V10, V11); OP(12, V12, V13, V14, V15)

// V16-V19 take 16 floats from memory, and V20 holds one value in every lane.
#define READ(from) VLD1.P 64(from), [V16.S4, V17.S4, V18.S4, V19.S4]
#define ADD_READ(n) FADD(16, n, n); FADD(17, n+1, n+1); FADD(18, n+2, n+2); FADD(19, n+3, n+3)

#define ZERO(n, A, B, C, D) VMOVI $0, A.B16; VMOVI $0, B.B16; VMOVI $0, C.B16; VMOVI $0, D.B16
#define LOAD(n, A, B, C, D) VLD1.P 64(DENSE), [A.S4, B.S4, C.S4, D.S4]
#define STORE(n, A, B, C, D) VST1.P [A.S4, B.S4, C.S4, D.S4], 64(DENSE)
#define LOAD_PICKED(n, A, B, C, D) VLD1.P 64(PICKED), [A.S4, B.S4, C.S4, D.S4]
#define ADD_PICKED(n, A, B, C, D) READ(PICKED); ADD_READ(n)

// The binary logarithms of a row's bytes.
#define NARROW_SHIFT 7
#define WIDE_SHIFT   8
