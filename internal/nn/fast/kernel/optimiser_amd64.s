//go:build !noasm

#include "textflag.h"
#include "go_asm.h"

#define WEIGHTS  DI  // w
#define MOMENTS  R8  // m
#define SQUARES  R9  // v
#define GRADIENT SI  // g
#define AT       BX  // the index of the next floats
#define LENGTH   CX  // of g

// The CPU's own prefetching stops at each 4 KB, and a mispredicted branch keeps it from running ahead.
#define AHEAD_BYTES 2048

// Bits of the MXCSR register.
#define FLUSH_TO_ZERO      0x8000
#define DENORMALS_ARE_ZERO 0x40

// The denormal flags belong to the thread, and goroutines move between threads. Assembly is never
// pre-empted, so the flags are set and restored within one call.
#define FLUSH_DENORMALS                               \
	VSTMXCSR 0(SP);                                   \
	MOVL     0(SP), AX;                               \
	ORL      $(FLUSH_TO_ZERO|DENORMALS_ARE_ZERO), AX; \
	MOVL     AX, 4(SP);                               \
	VLDMXCSR 4(SP)

#define KEEP_DENORMALS VLDMXCSR 0(SP)

// These set the zero flag if every bit of T is zero.
#define ALL_ZERO(T) VPTEST T, T
#define ALL_ZERO512(T) VPTESTMD T, T, K1; KORTESTW K1, K1

// Where g and m are both zero, m and w stay as they are. That spares the root, the division and a
// third of the memory traffic for the weights of features that have long been dead.
#define ADAM(floats, IS_ZERO, G, M, V, T, ZERO, B1, G1, B2, G2, RATE, FLOOR, each, next, test) \
	VBROADCASTSS AdamStep_Beta1(AX), B1;    \
	VBROADCASTSS AdamStep_Gain1(AX), G1;    \
	VBROADCASTSS AdamStep_Beta2(AX), B2;    \
	VBROADCASTSS AdamStep_Gain2(AX), G2;    \
	VBROADCASTSS AdamStep_LearningRate(AX), RATE; \
	VBROADCASTSS AdamStep_Floor(AX), FLOOR; \
	VXORPS       ZERO, ZERO, ZERO;          \
	JMP          test;                      \
each:                                       \
	PREFETCHT0   AHEAD_BYTES(WEIGHTS)(AT*4); \
	PREFETCHT0   AHEAD_BYTES(MOMENTS)(AT*4); \
	PREFETCHT0   AHEAD_BYTES(SQUARES)(AT*4); \
	VMOVUPS      (GRADIENT)(AT*4), G;       \
	VMOVUPS      (MOMENTS)(AT*4), M;        \
	VMULPS       (SQUARES)(AT*4), B2, V;    \
	VMULPS       G, G2, T;                  \
	VFMADD231PS  G, T, V;                   \
	VMOVUPS      V, (SQUARES)(AT*4);        \
	VORPS        G, M, T;                   \
	IS_ZERO(T);                             \
	JZ           next;                      \
	VMOVUPS      ZERO, (GRADIENT)(AT*4);    \
	VMULPS       M, B1, M;                  \
	VFMADD231PS  G, G1, M;                  \
	VMOVUPS      M, (MOMENTS)(AT*4);        \
	VSQRTPS      V, V;                      \
	VADDPS       FLOOR, V, V;               \
	VDIVPS       V, M, M;                   \
	VFNMADD213PS (WEIGHTS)(AT*4), RATE, M;  \
	VMOVUPS      M, (WEIGHTS)(AT*4);        \
next:                                       \
	ADDQ         $floats, AT;               \
test:                                       \
	CMPQ         AT, LENGTH;                \
	JLT          each

// m = β₁·m + (1−β₁)·g;  v = β₂·v + (1−β₂)·g²;  w −= rate·m / (√v + floor);  g = 0
TEXT ·adamAsm(SB), NOSPLIT, $8-104
	FLUSH_DENORMALS
	MOVQ w_base+0(FP), WEIGHTS
	MOVQ m_base+24(FP), MOMENTS
	MOVQ v_base+48(FP), SQUARES
	MOVQ grad_base+72(FP), GRADIENT
	MOVQ grad_len+80(FP), LENGTH
	MOVQ step+96(FP), AX
	XORL AT, AT
	CMPB ·use512(SB), $0
	JNE  with512
	ADAM(8, ALL_ZERO, Y0, Y1, Y2, Y3, Y7, Y8, Y9, Y10, Y11, Y12, Y13, each, next, test)
	JMP  done

with512:
	ADAM(16, ALL_ZERO512, Z0, Z1, Z2, Z3, Z7, Z8, Z9, Z10, Z11, Z12, Z13, each512, next512, test512)

done:
	KEEP_DENORMALS
	VZEROUPPER
	RET

#define HEAVY_BALL(floats, G, ZERO, RATE, BETA, each, test) \
	VBROADCASTSS X8, RATE;                   \
	VBROADCASTSS X9, BETA;                   \
	VXORPS       ZERO, ZERO, ZERO;           \
	JMP          test;                       \
each:                                        \
	PREFETCHT0   AHEAD_BYTES(WEIGHTS)(AT*4); \
	PREFETCHT0   AHEAD_BYTES(MOMENTS)(AT*4); \
	VMOVUPS      (GRADIENT)(AT*4), G;        \
	VMOVUPS      ZERO, (GRADIENT)(AT*4);     \
	VFMADD231PS  (MOMENTS)(AT*4), BETA, G;   \
	VMOVUPS      G, (MOMENTS)(AT*4);         \
	VFNMADD213PS (WEIGHTS)(AT*4), RATE, G;   \
	VMOVUPS      G, (WEIGHTS)(AT*4);         \
	ADDQ         $floats, AT;                \
test:                                        \
	CMPQ         AT, LENGTH;                 \
	JLT          each

// m = β·m + g;  w −= rate·m;  g = 0
TEXT ·heavyBallAsm(SB), NOSPLIT, $8-80
	FLUSH_DENORMALS
	MOVQ   w_base+0(FP), WEIGHTS
	MOVQ   m_base+24(FP), MOMENTS
	MOVQ   grad_base+48(FP), GRADIENT
	MOVQ   grad_len+56(FP), LENGTH
	VMOVSS rate+72(FP), X8
	VMOVSS beta+76(FP), X9
	XORL   AT, AT
	CMPB   ·use512(SB), $0
	JNE    with512
	HEAVY_BALL(8, Y0, Y7, Y8, Y9, each, test)
	JMP    done

with512:
	HEAVY_BALL(16, Z0, Z7, Z8, Z9, each512, test512)

done:
	KEEP_DENORMALS
	VZEROUPPER
	RET
