//go:build !noasm

#include "textflag.h"
#include "go_asm.h"
#include "rows_arm64.h"

#define WEIGHTS     R3 // w
#define MOMENTS     R4 // m
#define SQUARES     R5 // v
#define GRADIENT    R6 // g
#define FLOATS_LEFT R7
#define USUAL_MODE  R8 // of the register FPCR
#define SPARE       R9

// The denormal flag belongs to the thread, and goroutines move between threads. Assembly is never
// pre-empted, so the flag is set and restored within one call.
#define FLUSH_DENORMALS MOVD FPCR, USUAL_MODE; ORR $(1<<24), USUAL_MODE, SPARE; MOVD SPARE, FPCR
#define KEEP_DENORMALS MOVD USUAL_MODE, FPCR

#define FACTOR(offset, V) MOVWU offset(PICKED), SPARE; VDUP SPARE, V.S4

// m = β₁·m + (1−β₁)·g;  v = β₂·v + (1−β₂)·g²;  w −= rate·m / (√v + floor);  g = 0
TEXT ·adamAsm(SB), NOSPLIT, $0-104
	FLUSH_DENORMALS
	MOVD  w_base+0(FP), WEIGHTS
	MOVD  m_base+24(FP), MOMENTS
	MOVD  v_base+48(FP), SQUARES
	MOVD  grad_base+72(FP), GRADIENT
	MOVD  grad_len+80(FP), FLOATS_LEFT
	MOVD  step+96(FP), PICKED
	FACTOR(AdamStep_Beta1, V8)
	FACTOR(AdamStep_Gain1, V9)
	FACTOR(AdamStep_Beta2, V10)
	FACTOR(AdamStep_Gain2, V11)
	FACTOR(AdamStep_LearningRate, V12)
	FACTOR(AdamStep_Floor, V13)
	VMOVI $0, V7.B16
	CBZ   FLOATS_LEFT, done

four:
	VLD1   (GRADIENT), [V0.S4]
	VLD1   (MOMENTS), [V1.S4]
	VLD1   (SQUARES), [V2.S4]
	VLD1   (WEIGHTS), [V4.S4]
	VST1.P [V7.S4], 16(GRADIENT)
	FMUL(2, 10, 2)
	FMUL(0, 11, 3)
	VFMLA  V0.S4, V3.S4, V2.S4
	VST1.P [V2.S4], 16(SQUARES)
	FMUL(1, 8, 1)
	VFMLA  V0.S4, V9.S4, V1.S4
	VST1.P [V1.S4], 16(MOMENTS)
	FSQRT(2, 2)
	FADD(2, 13, 2)
	FDIV(1, 2, 1)
	VFMLS  V1.S4, V12.S4, V4.S4
	VST1.P [V4.S4], 16(WEIGHTS)
	SUB    $4, FLOATS_LEFT
	CBNZ   FLOATS_LEFT, four

done:
	KEEP_DENORMALS
	RET

// m = β·m + g;  w −= rate·m;  g = 0
TEXT ·heavyBallAsm(SB), NOSPLIT, $0-80
	FLUSH_DENORMALS
	MOVD  w_base+0(FP), WEIGHTS
	MOVD  m_base+24(FP), MOMENTS
	MOVD  grad_base+48(FP), GRADIENT
	MOVD  grad_len+56(FP), FLOATS_LEFT
	FMOVS rate+72(FP), F8
	FMOVS beta+76(FP), F9
	VDUP  V8.S[0], V8.S4
	VDUP  V9.S[0], V9.S4
	VMOVI $0, V7.B16
	CBZ   FLOATS_LEFT, done

four:
	VLD1   (GRADIENT), [V0.S4]
	VLD1   (MOMENTS), [V1.S4]
	VLD1   (WEIGHTS), [V2.S4]
	VST1.P [V7.S4], 16(GRADIENT)
	VFMLA  V1.S4, V9.S4, V0.S4
	VST1.P [V0.S4], 16(MOMENTS)
	VFMLS  V0.S4, V8.S4, V2.S4
	VST1.P [V2.S4], 16(WEIGHTS)
	SUB    $4, FLOATS_LEFT
	CBNZ   FLOATS_LEFT, four

done:
	KEEP_DENORMALS
	RET
