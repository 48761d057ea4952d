#include "textflag.h"

TEXT ·currentGoroutine(SB), NOSPLIT, $0-8
	MOVD g, ret+0(FP)
	RET
