#include "textflag.h"

DATA wanted<>+0(SB)/8, $0x00001f74726e5c22 // " \ n r t, and the last control
GLOBL wanted<>(SB), RODATA|NOPTR, $8

// BITS joins the top bits of the bytes of a block's two halves.
#define BITS(low, high, to) \
	VPMOVMSKB low, AX  \
	VPMOVMSKB high, BX \
	SHLQ      $32, BX  \
	ORQ       BX, AX   \
	MOVQ      AX, to

// EQUAL marks the bytes that are the nth of wanted.
#define EQUAL(n, low, high) \
	VPBROADCASTB wanted<>+n(SB), Y2 \
	VPCMPEQB     Y0, Y2, low        \
	VPCMPEQB     Y1, Y2, high

// func classify(block *[64]byte) (quotes, backslashes, letters, controls, high uint64)
TEXT ·classify(SB), NOSPLIT, $0-48
	MOVQ    block+0(FP), SI
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	BITS(Y0, Y1, high+40(FP))

	EQUAL(0, Y3, Y4)
	BITS(Y3, Y4, quotes+8(FP))
	EQUAL(1, Y3, Y4)
	BITS(Y3, Y4, backslashes+16(FP))

	EQUAL(2, Y3, Y4)
	EQUAL(3, Y5, Y6)
	EQUAL(4, Y7, Y8)
	VPOR Y3, Y5, Y3
	VPOR Y3, Y7, Y3
	VPOR Y4, Y6, Y4
	VPOR Y4, Y8, Y4
	BITS(Y3, Y4, letters+24(FP))

	// A control is a byte that is its own minimum with the last one.
	VPBROADCASTB wanted<>+5(SB), Y2
	VPMINUB      Y0, Y2, Y3
	VPMINUB      Y1, Y2, Y4
	VPCMPEQB     Y0, Y3, Y3
	VPCMPEQB     Y1, Y4, Y4
	BITS(Y3, Y4, controls+32(FP))
	VZEROUPPER
	RET
