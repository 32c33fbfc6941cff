//go:build !noasm

#include "textflag.h"

#define ROUNDS_LEFT CX

#define FOUR_FMA(X, A, B, C, D) \
	VFMADD231PS X, X, A;        \
	VFMADD231PS X, X, B;        \
	VFMADD231PS X, X, C;        \
	VFMADD231PS X, X, D

TEXT ·burnAVX(SB), NOSPLIT, $0-16
	MOVQ rounds+0(FP), ROUNDS_LEFT
	VZEROALL
	CMPB ·use512(SB), $0
	JNE  round512

round:
	FOUR_FMA(Y12, Y0, Y1, Y2, Y3)
	FOUR_FMA(Y12, Y4, Y5, Y6, Y7)
	FOUR_FMA(Y12, Y8, Y9, Y10, Y11)
	DECQ ROUNDS_LEFT
	JGT  round
	MOVQ $(12*8), perRound+8(FP)
	VZEROUPPER
	RET

round512:
	FOUR_FMA(Z12, Z0, Z1, Z2, Z3)
	FOUR_FMA(Z12, Z4, Z5, Z6, Z7)
	FOUR_FMA(Z12, Z8, Z9, Z10, Z11)
	DECQ ROUNDS_LEFT
	JGT  round512
	MOVQ $(12*16), perRound+8(FP)
	VZEROUPPER
	RET
