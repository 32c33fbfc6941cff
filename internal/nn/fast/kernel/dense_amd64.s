//go:build !noasm

#include "textflag.h"
#include "go_asm.h"

// The denormal flags belong to the thread, and goroutines move between threads. Assembly is never
// pre-empted, so the flags are set and restored within one call.
#define FLUSH_DENORMALS \
	VSTMXCSR 0(SP);      \
	MOVL     0(SP), AX;  \
	ORL      $0x8040, AX; \
	MOVL     AX, 4(SP);  \
	VLDMXCSR 4(SP)

#define KEEP_DENORMALS VLDMXCSR 0(SP)

#define ADAM(floats, G, M, V, T, ZERO, B1, G1, B2, G2, RATE, FLOOR, each, test) \
	VBROADCASTSS AdamStep_Beta1(AX), B1;    \
	VBROADCASTSS AdamStep_Gain1(AX), G1;    \
	VBROADCASTSS AdamStep_Beta2(AX), B2;    \
	VBROADCASTSS AdamStep_Gain2(AX), G2;    \
	VBROADCASTSS AdamStep_Rate(AX), RATE;   \
	VBROADCASTSS AdamStep_Floor(AX), FLOOR; \
	VXORPS       ZERO, ZERO, ZERO;          \
	JMP          test;                      \
each:                                       \
	VMOVUPS      (SI)(BX*4), G;             \
	VMOVUPS      ZERO, (SI)(BX*4);          \
	VMULPS       (R8)(BX*4), B1, M;         \
	VFMADD231PS  G, G1, M;                  \
	VMOVUPS      M, (R8)(BX*4);             \
	VMULPS       (R9)(BX*4), B2, V;         \
	VMULPS       G, G2, T;                  \
	VFMADD231PS  G, T, V;                   \
	VMOVUPS      V, (R9)(BX*4);             \
	VSQRTPS      V, V;                      \
	VADDPS       FLOOR, V, V;               \
	VDIVPS       V, M, M;                   \
	VFNMADD213PS (DI)(BX*4), RATE, M;       \
	VMOVUPS      M, (DI)(BX*4);             \
	ADDQ         $floats, BX;               \
test:                                       \
	CMPQ         BX, CX;                    \
	JLT          each

TEXT ·adamAVX(SB), NOSPLIT, $8-104
	FLUSH_DENORMALS
	MOVQ w_base+0(FP), DI
	MOVQ m_base+24(FP), R8
	MOVQ v_base+48(FP), R9
	MOVQ grad_base+72(FP), SI
	MOVQ grad_len+80(FP), CX
	MOVQ step+96(FP), AX
	XORL BX, BX
	CMPB ·use512(SB), $0
	JNE  with512
	ADAM(8, Y0, Y1, Y2, Y3, Y7, Y8, Y9, Y10, Y11, Y12, Y13, each, test)
	JMP  done

with512:
	ADAM(16, Z0, Z1, Z2, Z3, Z7, Z8, Z9, Z10, Z11, Z12, Z13, each512, test512)

done:
	KEEP_DENORMALS
	VZEROUPPER
	RET

TEXT ·heavyBallAVX(SB), NOSPLIT, $8-80
	FLUSH_DENORMALS
	MOVQ         w_base+0(FP), DI
	MOVQ         m_base+24(FP), R8
	MOVQ         grad_base+48(FP), SI
	MOVQ         grad_len+56(FP), CX
	VBROADCASTSS rate+72(FP), Y8
	VBROADCASTSS beta+76(FP), Y9
	VXORPS       Y7, Y7, Y7
	XORL         BX, BX
	JMP          test

eight:
	VMOVUPS      (SI)(BX*4), Y0
	VMOVUPS      Y7, (SI)(BX*4)
	VFMADD231PS  (R8)(BX*4), Y9, Y0
	VMOVUPS      Y0, (R8)(BX*4)
	VFNMADD213PS (DI)(BX*4), Y8, Y0
	VMOVUPS      Y0, (DI)(BX*4)
	ADDQ         $8, BX

test:
	CMPQ BX, CX
	JLT  eight
	KEEP_DENORMALS
	VZEROUPPER
	RET

// A cell is as wide as a 32-bit lane. SAME sets a bit of R for each of eight cells that is equal
// in all four pixel rows.
#define SAME_ROW(at, Y) VMOVDQU (at)(SI), Y; VPCMPEQD (at)(DX), Y, Y
#define SAME(at, R) \
	SAME_ROW(at, Y0);     \
	SAME_ROW(at+84, Y1);  \
	SAME_ROW(at+168, Y2); \
	SAME_ROW(at+252, Y3); \
	VPAND     Y1, Y0, Y0; \
	VPAND     Y3, Y2, Y2; \
	VPAND     Y2, Y0, Y0; \
	VMOVMSKPS Y0, R

TEXT ·diffCellsAVX(SB), NOSPLIT, $0-24
	MOVQ changed+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DX
	MOVL $const_CellsAcross, CX

row:
	SAME(0, AX)
	SAME(32, BX)
	SAME(52, R8) // overlaps the last, to end at the row's end
	SHLL $8, BX
	SHLL $13, R8
	ORL  BX, AX
	ORL  R8, AX
	XORL $0x1fffff, AX
	MOVL AX, (DI)
	ADDQ $4, DI
	ADDQ $336, SI
	ADDQ $336, DX
	DECL CX
	JNZ  row
	VZEROUPPER
	RET

#define FOUR_FMA(X, A, B, C, D) \
	VFMADD231PS X, X, A; \
	VFMADD231PS X, X, B; \
	VFMADD231PS X, X, C; \
	VFMADD231PS X, X, D

TEXT ·burnAVX(SB), NOSPLIT, $0-16
	MOVQ rounds+0(FP), CX
	VZEROALL
	CMPB ·use512(SB), $0
	JNE  round512

round:
	FOUR_FMA(Y12, Y0, Y1, Y2, Y3)
	FOUR_FMA(Y12, Y4, Y5, Y6, Y7)
	FOUR_FMA(Y12, Y8, Y9, Y10, Y11)
	DECQ CX
	JGT  round
	MOVQ $(12*8), perRound+8(FP)
	VZEROUPPER
	RET

round512:
	FOUR_FMA(Z12, Z0, Z1, Z2, Z3)
	FOUR_FMA(Z12, Z4, Z5, Z6, Z7)
	FOUR_FMA(Z12, Z8, Z9, Z10, Z11)
	DECQ CX
	JGT  round512
	MOVQ $(12*16), perRound+8(FP)
	VZEROUPPER
	RET
