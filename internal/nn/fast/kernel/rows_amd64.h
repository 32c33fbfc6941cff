// What the routines on rows of floats share.

#define DENSE  DI  // the row of a matrix that is walked in order
#define PICKED AX  // the row of MATRIX that a number picked; also a temporary
#define MATRIX R11 // the matrix whose rows are picked

// A row lives in Y0-Y3 or Z0-Z1 (Narrow), Y0-Y7 or Z0-Z3 (Wide). These apply OP(byte offset, register) to it.
#define NARROW(OP) OP(0, Y0); OP(32, Y1); OP(64, Y2); OP(96, Y3)
#define WIDE(OP) NARROW(OP); OP(128, Y4); OP(160, Y5); OP(192, Y6); OP(224, Y7)

#define NARROW512(OP) OP(0, Z0); OP(64, Z1)
#define WIDE512(OP) NARROW512(OP); OP(128, Z2); OP(192, Z3)

// Y8 or Z8 holds one value in every lane, and Y9 or Z9 is free.
#define ZERO(at, Y) VXORPS Y, Y, Y
#define LOAD(at, Y) VMOVUPS at(DENSE), Y
#define STORE(at, Y) VMOVUPS Y, at(DENSE)
#define LOAD_PICKED(at, Y) VMOVUPS at(PICKED), Y
#define ADD_PICKED(at, Y) VADDPS at(PICKED), Y, Y
#define FMA_PICKED(at, Y) VFMADD231PS at(PICKED), Y8, Y
#define FMA_PICKED512(at, Z) VFMADD231PS at(PICKED), Z8, Z
#define FMA_TO_PICKED(at, Y) VMOVUPS at(PICKED), Y9; VFMADD231PS Y, Y8, Y9; VMOVUPS Y9, at(PICKED)
#define FMA_TO_PICKED512(at, Z) VMOVUPS at(PICKED), Z9; VFMADD231PS Z, Z8, Z9; VMOVUPS Z9, at(PICKED)

// The binary logarithms of a row's bytes.
#define NARROW_SHIFT 7
#define WIDE_SHIFT   8
