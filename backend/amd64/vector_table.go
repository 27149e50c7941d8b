package amd64

import "github.com/wrun-project/wrun/wasm"

// vectorKind names the way in which a row of vectorOps is lowered.
type vectorKind uint8

const (
	asUnary    vectorKind = iota + 1 // enc x
	asBinary                         // enc x, y
	asSwapped                        // enc y, x
	asWidening                       // enc on the low half of x
	asLogic                          // imm is the truth table
	asCompare                        // imm is the relation
	asShift                          // imm is the direction
	asTest                           // any_true or all_true
	asBitmask
	asShuffle
	asSwizzle
	asSplat
	asExtract // enc, if set, extends the sign
	asReplace

	asAdd
	asSubtract
	asMinSigned
	asMinUnsigned
	asNegate
	asAbs
	asPopcount
	asMultiply64
	asMultiplyQ15
	asExtend
	asExtendedMultiply
	asPairwiseAdd
	asRelaxedDotAdd

	asFloatAbs
	asFloatNegate
	asFloatMin
	asFloatMax
	asMultiplyAdd
	asSaturateSingles
	asSaturateDoubles
	asConvertUnsigned
)

// Bits of imm, for the kinds that widen or convert.
const (
	signedLanes = 1 << iota
	highHalf
)

// vectorOp is a row of vectorOps. For an op that widens, lane is that of its operands.
type vectorOp struct {
	kind vectorKind
	lane lane
	imm  uint8
	enc  encoding
}

var vectorOps = [wasm.NumOpcodes]vectorOp{
	wasm.I8x16Shuffle:        {kind: asShuffle},
	wasm.I8x16Swizzle:        {kind: asSwizzle},
	wasm.I8x16RelaxedSwizzle: {kind: asBinary, enc: pshufb},
	wasm.I8x16Splat:          {kind: asSplat, lane: lane8},
	wasm.I16x8Splat:          {kind: asSplat, lane: lane16},
	wasm.I32x4Splat:          {kind: asSplat, lane: lane32},
	wasm.I64x2Splat:          {kind: asSplat, lane: lane64},
	wasm.F32x4Splat:          {kind: asSplat, lane: lane32},
	wasm.F64x2Splat:          {kind: asSplat, lane: lane64},
	wasm.I8x16ExtractLaneS:   {kind: asExtract, lane: lane8, enc: movsx8},
	wasm.I8x16ExtractLaneU:   {kind: asExtract, lane: lane8},
	wasm.I16x8ExtractLaneS:   {kind: asExtract, lane: lane16, enc: movsx16},
	wasm.I16x8ExtractLaneU:   {kind: asExtract, lane: lane16},
	wasm.I32x4ExtractLane:    {kind: asExtract, lane: lane32},
	wasm.I64x2ExtractLane:    {kind: asExtract, lane: lane64},
	wasm.F32x4ExtractLane:    {kind: asExtract, lane: lane32},
	wasm.F64x2ExtractLane:    {kind: asExtract, lane: lane64},
	wasm.I8x16ReplaceLane:    {kind: asReplace, lane: lane8},
	wasm.I16x8ReplaceLane:    {kind: asReplace, lane: lane16},
	wasm.I32x4ReplaceLane:    {kind: asReplace, lane: lane32},
	wasm.I64x2ReplaceLane:    {kind: asReplace, lane: lane64},
	wasm.F32x4ReplaceLane:    {kind: asReplace, lane: lane32},
	wasm.F64x2ReplaceLane:    {kind: asReplace, lane: lane64},

	wasm.V128Not:                {kind: asLogic, imm: ^truthX & 0xff},
	wasm.V128And:                {kind: asLogic, imm: truthX & truthY, enc: pand},
	wasm.V128Andnot:             {kind: asLogic, imm: truthX &^ truthY, enc: pandn},
	wasm.V128Or:                 {kind: asLogic, imm: truthX | truthY, enc: por},
	wasm.V128Xor:                {kind: asLogic, imm: truthX ^ truthY, enc: pxor},
	wasm.V128Bitselect:          {kind: asLogic, imm: truthSelect},
	wasm.I8x16RelaxedLaneselect: {kind: asLogic, imm: truthSelect},
	wasm.I16x8RelaxedLaneselect: {kind: asLogic, imm: truthSelect},
	wasm.I32x4RelaxedLaneselect: {kind: asLogic, imm: truthSelect},
	wasm.I64x2RelaxedLaneselect: {kind: asLogic, imm: truthSelect},
	wasm.V128AnyTrue:            {kind: asTest, lane: lane8},
	wasm.I8x16AllTrue:           {kind: asTest, lane: lane8},
	wasm.I16x8AllTrue:           {kind: asTest, lane: lane16},
	wasm.I32x4AllTrue:           {kind: asTest, lane: lane32},
	wasm.I64x2AllTrue:           {kind: asTest, lane: lane64},
	wasm.I8x16Bitmask:           {kind: asBitmask, lane: lane8},
	wasm.I16x8Bitmask:           {kind: asBitmask, lane: lane16},
	wasm.I32x4Bitmask:           {kind: asBitmask, lane: lane32},
	wasm.I64x2Bitmask:           {kind: asBitmask, lane: lane64},

	wasm.I8x16Eq:  {kind: asCompare, lane: lane8, imm: isEqual},
	wasm.I8x16Ne:  {kind: asCompare, lane: lane8, imm: isEqual | negated},
	wasm.I8x16LtS: {kind: asCompare, lane: lane8, imm: isGreater | swapped},
	wasm.I8x16GtS: {kind: asCompare, lane: lane8, imm: isGreater},
	wasm.I8x16LeS: {kind: asCompare, lane: lane8, imm: isGreater | negated},
	wasm.I8x16GeS: {kind: asCompare, lane: lane8, imm: isGreater | swapped | negated},
	wasm.I8x16LeU: {kind: asCompare, lane: lane8, imm: isAtMostUnsigned},
	wasm.I8x16GeU: {kind: asCompare, lane: lane8, imm: isAtMostUnsigned | swapped},
	wasm.I8x16GtU: {kind: asCompare, lane: lane8, imm: isAtMostUnsigned | negated},
	wasm.I8x16LtU: {kind: asCompare, lane: lane8, imm: isAtMostUnsigned | swapped | negated},
	wasm.I16x8Eq:  {kind: asCompare, lane: lane16, imm: isEqual},
	wasm.I16x8Ne:  {kind: asCompare, lane: lane16, imm: isEqual | negated},
	wasm.I16x8LtS: {kind: asCompare, lane: lane16, imm: isGreater | swapped},
	wasm.I16x8GtS: {kind: asCompare, lane: lane16, imm: isGreater},
	wasm.I16x8LeS: {kind: asCompare, lane: lane16, imm: isGreater | negated},
	wasm.I16x8GeS: {kind: asCompare, lane: lane16, imm: isGreater | swapped | negated},
	wasm.I16x8LeU: {kind: asCompare, lane: lane16, imm: isAtMostUnsigned},
	wasm.I16x8GeU: {kind: asCompare, lane: lane16, imm: isAtMostUnsigned | swapped},
	wasm.I16x8GtU: {kind: asCompare, lane: lane16, imm: isAtMostUnsigned | negated},
	wasm.I16x8LtU: {kind: asCompare, lane: lane16, imm: isAtMostUnsigned | swapped | negated},
	wasm.I32x4Eq:  {kind: asCompare, lane: lane32, imm: isEqual},
	wasm.I32x4Ne:  {kind: asCompare, lane: lane32, imm: isEqual | negated},
	wasm.I32x4LtS: {kind: asCompare, lane: lane32, imm: isGreater | swapped},
	wasm.I32x4GtS: {kind: asCompare, lane: lane32, imm: isGreater},
	wasm.I32x4LeS: {kind: asCompare, lane: lane32, imm: isGreater | negated},
	wasm.I32x4GeS: {kind: asCompare, lane: lane32, imm: isGreater | swapped | negated},
	wasm.I32x4LeU: {kind: asCompare, lane: lane32, imm: isAtMostUnsigned},
	wasm.I32x4GeU: {kind: asCompare, lane: lane32, imm: isAtMostUnsigned | swapped},
	wasm.I32x4GtU: {kind: asCompare, lane: lane32, imm: isAtMostUnsigned | negated},
	wasm.I32x4LtU: {kind: asCompare, lane: lane32, imm: isAtMostUnsigned | swapped | negated},
	wasm.I64x2Eq:  {kind: asCompare, lane: lane64, imm: isEqual},
	wasm.I64x2Ne:  {kind: asCompare, lane: lane64, imm: isEqual | negated},
	wasm.I64x2LtS: {kind: asCompare, lane: lane64, imm: isGreater | swapped},
	wasm.I64x2GtS: {kind: asCompare, lane: lane64, imm: isGreater},
	wasm.I64x2LeS: {kind: asCompare, lane: lane64, imm: isGreater | negated},
	wasm.I64x2GeS: {kind: asCompare, lane: lane64, imm: isGreater | swapped | negated},
	wasm.F32x4Eq:  {kind: asBinary, imm: floatsEqual, enc: cmpps},
	wasm.F32x4Ne:  {kind: asBinary, imm: floatsUnequal, enc: cmpps},
	wasm.F32x4Lt:  {kind: asBinary, imm: floatsLess, enc: cmpps},
	wasm.F32x4Le:  {kind: asBinary, imm: floatsLessOrEqual, enc: cmpps},
	wasm.F32x4Gt:  {kind: asSwapped, imm: floatsLess, enc: cmpps},
	wasm.F32x4Ge:  {kind: asSwapped, imm: floatsLessOrEqual, enc: cmpps},
	wasm.F64x2Eq:  {kind: asBinary, imm: floatsEqual, enc: cmpps | prefix66},
	wasm.F64x2Ne:  {kind: asBinary, imm: floatsUnequal, enc: cmpps | prefix66},
	wasm.F64x2Lt:  {kind: asBinary, imm: floatsLess, enc: cmpps | prefix66},
	wasm.F64x2Le:  {kind: asBinary, imm: floatsLessOrEqual, enc: cmpps | prefix66},
	wasm.F64x2Gt:  {kind: asSwapped, imm: floatsLess, enc: cmpps | prefix66},
	wasm.F64x2Ge:  {kind: asSwapped, imm: floatsLessOrEqual, enc: cmpps | prefix66},

	wasm.I8x16Shl:  {kind: asShift, lane: lane8, imm: uint8(left)},
	wasm.I8x16ShrU: {kind: asShift, lane: lane8, imm: uint8(right)},
	wasm.I8x16ShrS: {kind: asShift, lane: lane8, imm: uint8(rightSigned)},
	wasm.I16x8Shl:  {kind: asShift, lane: lane16, imm: uint8(left)},
	wasm.I16x8ShrU: {kind: asShift, lane: lane16, imm: uint8(right)},
	wasm.I16x8ShrS: {kind: asShift, lane: lane16, imm: uint8(rightSigned)},
	wasm.I32x4Shl:  {kind: asShift, lane: lane32, imm: uint8(left)},
	wasm.I32x4ShrU: {kind: asShift, lane: lane32, imm: uint8(right)},
	wasm.I32x4ShrS: {kind: asShift, lane: lane32, imm: uint8(rightSigned)},
	wasm.I64x2Shl:  {kind: asShift, lane: lane64, imm: uint8(left)},
	wasm.I64x2ShrU: {kind: asShift, lane: lane64, imm: uint8(right)},
	wasm.I64x2ShrS: {kind: asShift, lane: lane64, imm: uint8(rightSigned)},

	wasm.I8x16Add:  {kind: asAdd, lane: lane8},
	wasm.I8x16Sub:  {kind: asSubtract, lane: lane8},
	wasm.I8x16Neg:  {kind: asNegate, lane: lane8},
	wasm.I8x16Abs:  {kind: asAbs, lane: lane8},
	wasm.I16x8Add:  {kind: asAdd, lane: lane16},
	wasm.I16x8Sub:  {kind: asSubtract, lane: lane16},
	wasm.I16x8Neg:  {kind: asNegate, lane: lane16},
	wasm.I16x8Abs:  {kind: asAbs, lane: lane16},
	wasm.I32x4Add:  {kind: asAdd, lane: lane32},
	wasm.I32x4Sub:  {kind: asSubtract, lane: lane32},
	wasm.I32x4Neg:  {kind: asNegate, lane: lane32},
	wasm.I32x4Abs:  {kind: asAbs, lane: lane32},
	wasm.I64x2Add:  {kind: asAdd, lane: lane64},
	wasm.I64x2Sub:  {kind: asSubtract, lane: lane64},
	wasm.I64x2Neg:  {kind: asNegate, lane: lane64},
	wasm.I64x2Abs:  {kind: asAbs, lane: lane64},
	wasm.I8x16MinS: {kind: asMinSigned, lane: lane8},
	wasm.I8x16MinU: {kind: asMinUnsigned, lane: lane8},
	wasm.I16x8MinS: {kind: asMinSigned, lane: lane16},
	wasm.I16x8MinU: {kind: asMinUnsigned, lane: lane16},
	wasm.I32x4MinS: {kind: asMinSigned, lane: lane32},
	wasm.I32x4MinU: {kind: asMinUnsigned, lane: lane32},

	wasm.I8x16AddSatS:                  {kind: asBinary, enc: packed | 0xec | commutative},
	wasm.I8x16AddSatU:                  {kind: asBinary, enc: paddusb},
	wasm.I8x16SubSatS:                  {kind: asBinary, enc: packed | 0xe8},
	wasm.I8x16SubSatU:                  {kind: asBinary, enc: packed | 0xd8},
	wasm.I16x8AddSatS:                  {kind: asBinary, enc: packed | 0xed | commutative},
	wasm.I16x8AddSatU:                  {kind: asBinary, enc: packed | 0xdd | commutative},
	wasm.I16x8SubSatS:                  {kind: asBinary, enc: packed | 0xe9},
	wasm.I16x8SubSatU:                  {kind: asBinary, enc: packed | 0xd9},
	wasm.I8x16MaxS:                     {kind: asBinary, enc: packed38 | 0x3c | commutative},
	wasm.I8x16MaxU:                     {kind: asBinary, enc: packed | 0xde | commutative},
	wasm.I16x8MaxS:                     {kind: asBinary, enc: packed | 0xee | commutative},
	wasm.I16x8MaxU:                     {kind: asBinary, enc: packed38 | 0x3e | commutative},
	wasm.I32x4MaxS:                     {kind: asBinary, enc: packed38 | 0x3d | commutative},
	wasm.I32x4MaxU:                     {kind: asBinary, enc: packed38 | 0x3f | commutative},
	wasm.I8x16AvgrU:                    {kind: asBinary, enc: packed | 0xe0 | commutative},
	wasm.I16x8AvgrU:                    {kind: asBinary, enc: packed | 0xe3 | commutative},
	wasm.I16x8Mul:                      {kind: asBinary, enc: pmullw},
	wasm.I32x4Mul:                      {kind: asBinary, enc: pmulld},
	wasm.I32x4DotI16x8S:                {kind: asBinary, enc: pmaddwd},
	wasm.I16x8RelaxedQ15mulrS:          {kind: asBinary, enc: pmulhrsw},
	wasm.I8x16NarrowI16x8S:             {kind: asBinary, enc: packsswb},
	wasm.I8x16NarrowI16x8U:             {kind: asBinary, enc: packed | 0x67},
	wasm.I16x8NarrowI32x4S:             {kind: asBinary, enc: packed | 0x6b},
	wasm.I16x8NarrowI32x4U:             {kind: asBinary, enc: packed38 | 0x2b},
	wasm.I8x16Popcnt:                   {kind: asPopcount, lane: lane8},
	wasm.I64x2Mul:                      {kind: asMultiply64, lane: lane64},
	wasm.I16x8Q15mulrSatS:              {kind: asMultiplyQ15, lane: lane16},
	wasm.I16x8RelaxedDotI8x16I7x16S:    {kind: asSwapped, enc: pmaddubsw},
	wasm.I32x4RelaxedDotI8x16I7x16AddS: {kind: asRelaxedDotAdd, lane: lane32},

	wasm.I16x8ExtendLowI8x16S:      {kind: asExtend, lane: lane8, imm: signedLanes},
	wasm.I16x8ExtendLowI8x16U:      {kind: asExtend, lane: lane8},
	wasm.I16x8ExtendHighI8x16S:     {kind: asExtend, lane: lane8, imm: signedLanes | highHalf},
	wasm.I16x8ExtendHighI8x16U:     {kind: asExtend, lane: lane8, imm: highHalf},
	wasm.I16x8ExtmulLowI8x16S:      {kind: asExtendedMultiply, lane: lane8, imm: signedLanes},
	wasm.I16x8ExtmulLowI8x16U:      {kind: asExtendedMultiply, lane: lane8},
	wasm.I16x8ExtmulHighI8x16S:     {kind: asExtendedMultiply, lane: lane8, imm: signedLanes | highHalf},
	wasm.I16x8ExtmulHighI8x16U:     {kind: asExtendedMultiply, lane: lane8, imm: highHalf},
	wasm.I16x8ExtaddPairwiseI8x16S: {kind: asPairwiseAdd, lane: lane8, imm: signedLanes},
	wasm.I16x8ExtaddPairwiseI8x16U: {kind: asPairwiseAdd, lane: lane8},
	wasm.I32x4ExtendLowI16x8S:      {kind: asExtend, lane: lane16, imm: signedLanes},
	wasm.I32x4ExtendLowI16x8U:      {kind: asExtend, lane: lane16},
	wasm.I32x4ExtendHighI16x8S:     {kind: asExtend, lane: lane16, imm: signedLanes | highHalf},
	wasm.I32x4ExtendHighI16x8U:     {kind: asExtend, lane: lane16, imm: highHalf},
	wasm.I32x4ExtmulLowI16x8S:      {kind: asExtendedMultiply, lane: lane16, imm: signedLanes},
	wasm.I32x4ExtmulLowI16x8U:      {kind: asExtendedMultiply, lane: lane16},
	wasm.I32x4ExtmulHighI16x8S:     {kind: asExtendedMultiply, lane: lane16, imm: signedLanes | highHalf},
	wasm.I32x4ExtmulHighI16x8U:     {kind: asExtendedMultiply, lane: lane16, imm: highHalf},
	wasm.I32x4ExtaddPairwiseI16x8S: {kind: asPairwiseAdd, lane: lane16, imm: signedLanes},
	wasm.I32x4ExtaddPairwiseI16x8U: {kind: asPairwiseAdd, lane: lane16},
	wasm.I64x2ExtendLowI32x4S:      {kind: asExtend, lane: lane32, imm: signedLanes},
	wasm.I64x2ExtendLowI32x4U:      {kind: asExtend, lane: lane32},
	wasm.I64x2ExtendHighI32x4S:     {kind: asExtend, lane: lane32, imm: signedLanes | highHalf},
	wasm.I64x2ExtendHighI32x4U:     {kind: asExtend, lane: lane32, imm: highHalf},
	wasm.I64x2ExtmulLowI32x4S:      {kind: asExtendedMultiply, lane: lane32, imm: signedLanes},
	wasm.I64x2ExtmulLowI32x4U:      {kind: asExtendedMultiply, lane: lane32},
	wasm.I64x2ExtmulHighI32x4S:     {kind: asExtendedMultiply, lane: lane32, imm: signedLanes | highHalf},
	wasm.I64x2ExtmulHighI32x4U:     {kind: asExtendedMultiply, lane: lane32, imm: highHalf},

	wasm.F32x4Add:          {kind: asBinary, enc: addps},
	wasm.F32x4Sub:          {kind: asBinary, enc: floatSub},
	wasm.F32x4Mul:          {kind: asBinary, enc: mulps},
	wasm.F32x4Div:          {kind: asBinary, enc: packedSingle | 0x5e},
	wasm.F32x4RelaxedMin:   {kind: asBinary, enc: floatMin},
	wasm.F32x4RelaxedMax:   {kind: asBinary, enc: floatMax},
	wasm.F32x4Pmin:         {kind: asSwapped, enc: floatMin},
	wasm.F32x4Pmax:         {kind: asSwapped, enc: floatMax},
	wasm.F32x4Sqrt:         {kind: asUnary, enc: packedSingle | 0x51},
	wasm.F32x4Nearest:      {kind: asUnary, imm: toNearest, enc: roundps},
	wasm.F32x4Floor:        {kind: asUnary, imm: toFloor, enc: roundps},
	wasm.F32x4Ceil:         {kind: asUnary, imm: toCeil, enc: roundps},
	wasm.F32x4Trunc:        {kind: asUnary, imm: toTrunc, enc: roundps},
	wasm.F32x4Abs:          {kind: asFloatAbs, lane: lane32},
	wasm.F32x4Neg:          {kind: asFloatNegate, lane: lane32},
	wasm.F32x4Min:          {kind: asFloatMin, lane: lane32},
	wasm.F32x4Max:          {kind: asFloatMax, lane: lane32},
	wasm.F32x4RelaxedMadd:  {kind: asMultiplyAdd, lane: lane32, enc: fmadd},
	wasm.F32x4RelaxedNmadd: {kind: asMultiplyAdd, lane: lane32, enc: fnmadd},

	wasm.F64x2Add:          {kind: asBinary, enc: addps | prefix66},
	wasm.F64x2Sub:          {kind: asBinary, enc: floatSub | prefix66},
	wasm.F64x2Mul:          {kind: asBinary, enc: mulps | prefix66},
	wasm.F64x2Div:          {kind: asBinary, enc: packedSingle | 0x5e | prefix66},
	wasm.F64x2RelaxedMin:   {kind: asBinary, enc: floatMin | prefix66},
	wasm.F64x2RelaxedMax:   {kind: asBinary, enc: floatMax | prefix66},
	wasm.F64x2Pmin:         {kind: asSwapped, enc: floatMin | prefix66},
	wasm.F64x2Pmax:         {kind: asSwapped, enc: floatMax | prefix66},
	wasm.F64x2Sqrt:         {kind: asUnary, enc: packedSingle | 0x51 | prefix66},
	wasm.F64x2Nearest:      {kind: asUnary, imm: toNearest, enc: roundpd},
	wasm.F64x2Floor:        {kind: asUnary, imm: toFloor, enc: roundpd},
	wasm.F64x2Ceil:         {kind: asUnary, imm: toCeil, enc: roundpd},
	wasm.F64x2Trunc:        {kind: asUnary, imm: toTrunc, enc: roundpd},
	wasm.F64x2Abs:          {kind: asFloatAbs, lane: lane64},
	wasm.F64x2Neg:          {kind: asFloatNegate, lane: lane64},
	wasm.F64x2Min:          {kind: asFloatMin, lane: lane64},
	wasm.F64x2Max:          {kind: asFloatMax, lane: lane64},
	wasm.F64x2RelaxedMadd:  {kind: asMultiplyAdd, lane: lane64, enc: fmadd},
	wasm.F64x2RelaxedNmadd: {kind: asMultiplyAdd, lane: lane64, enc: fnmadd},

	wasm.F32x4DemoteF64x2Zero:        {kind: asUnary, enc: packed | 0x5a},
	wasm.F64x2PromoteLowF32x4:        {kind: asWidening, enc: packedSingle | 0x5a},
	wasm.F32x4ConvertI32x4S:          {kind: asUnary, enc: cvtdq2ps},
	wasm.F64x2ConvertLowI32x4S:       {kind: asWidening, enc: cvtdq2pd},
	wasm.F32x4ConvertI32x4U:          {kind: asConvertUnsigned, lane: lane32},
	wasm.F64x2ConvertLowI32x4U:       {kind: asConvertUnsigned, lane: lane64},
	wasm.I32x4TruncSatF32x4S:         {kind: asSaturateSingles, lane: lane32, imm: signedLanes},
	wasm.I32x4TruncSatF32x4U:         {kind: asSaturateSingles, lane: lane32},
	wasm.I32x4RelaxedTruncF32x4S:     {kind: asUnary, enc: cvttps2dq},
	wasm.I32x4RelaxedTruncF32x4U:     {kind: asSaturateSingles, lane: lane32},
	wasm.I32x4TruncSatF64x2SZero:     {kind: asSaturateDoubles, lane: lane32, imm: signedLanes},
	wasm.I32x4TruncSatF64x2UZero:     {kind: asSaturateDoubles, lane: lane32},
	wasm.I32x4RelaxedTruncF64x2SZero: {kind: asUnary, enc: cvttpd2dq},
	wasm.I32x4RelaxedTruncF64x2UZero: {kind: asSaturateDoubles, lane: lane32},
}
