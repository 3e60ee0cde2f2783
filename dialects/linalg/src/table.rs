//! The table of structured ops. A row says which loops an op runs, and what it computes in them.
//!
//! Loops are letters, in their order, and capitals are reductions. The operands follow, with commas between them, each
//! as the loops that index it. Two letters together are a window: the first times its stride, plus the second times its
//! dilation.

use spirula::OpKind;

use crate::loops::Loops::{self, *};
use crate::payload::Function::*;
use crate::payload::Payload::{self, *};

/// One structured op. Its definition holds the row as an interface.
pub(crate) struct Row {
    pub name: &'static str,
    pub summary: &'static str,
    pub loops: Loops,
    pub payload: Payload,
}

macro_rules! table {
    ($(#[doc = $summary:literal] $constant:ident = $name:literal: $loops:expr, $payload:expr;)*) => {
        $(#[doc = $summary] pub const $constant: OpKind = OpKind::named(concat!("linalg.", $name));)*

        /// Every op that [`Structured::of`](crate::Structured::of) takes.
        pub const STRUCTURED: &[OpKind] = &[$($constant),*];

        pub(crate) static ROWS: &[Row] = &[
            $(Row { name: concat!("linalg.", $name), summary: $summary.trim_ascii(), loops: $loops, payload: $payload }),*
        ];
    };
}

table! {
    /// A nest of loops with any indexing maps and any body.
    GENERIC = "generic": Given, Written;
    /// Applies its body to the elements of its inputs.
    MAP = "map": Lanewise, Written;
    /// Combines elements along dimensions with its body.
    REDUCE = "reduce": Reduce, Written;
    /// Permutes the dimensions.
    TRANSPOSE = "transpose": Transpose, Identity;
    /// Repeats its input along new dimensions.
    BROADCAST = "broadcast": Broadcast, Identity;
    /// Sets each element to a value.
    FILL = "fill": Lanewise, Identity;
    /// Fills a matrix with pseudo-random numbers, from two bounds and a seed.
    FILL_RNG_2D = "fill_rng_2d": Fixed("ij", ",,, i j"), Random;
    /// Copies its input, and converts the elements.
    COPY = "copy": Lanewise, Convert;
    /// Applies the function that `kind` names, through any indexing maps.
    ELEMENTWISE = "elementwise": Elementwise, OfKind;
    /// The exponential of each element.
    EXP = "exp": Lanewise, Apply(Exp);
    /// The natural logarithm of each element.
    LOG = "log": Lanewise, Apply(Log);
    /// The absolute value of each element.
    ABS = "abs": Lanewise, Apply(Abs);
    /// The ceiling of each element.
    CEIL = "ceil": Lanewise, Apply(Ceil);
    /// The floor of each element.
    FLOOR = "floor": Lanewise, Apply(Floor);
    /// The negation of each element.
    NEGF = "negf": Lanewise, Apply(Neg);
    /// The reciprocal of each element.
    RECIPROCAL = "reciprocal": Lanewise, Apply(Reciprocal);
    /// The nearest integer of each element.
    ROUND = "round": Lanewise, Apply(Round);
    /// The square root of each element.
    SQRT = "sqrt": Lanewise, Apply(Sqrt);
    /// The reciprocal of the square root of each element.
    RSQRT = "rsqrt": Lanewise, Apply(Rsqrt);
    /// The square of each element.
    SQUARE = "square": Lanewise, Apply(Square);
    /// The hyperbolic tangent of each element.
    TANH = "tanh": Lanewise, Apply(Tanh);
    /// The error function of each element.
    ERF = "erf": Lanewise, Apply(Erf);
    /// Adds, element by element.
    ADD = "add": Lanewise, Apply(Add);
    /// Subtracts, element by element.
    SUB = "sub": Lanewise, Apply(Sub);
    /// Multiplies, element by element.
    MUL = "mul": Lanewise, Apply(Mul);
    /// Divides, element by element.
    DIV = "div": Lanewise, Apply(Div);
    /// Divides unsigned integers, element by element.
    DIV_UNSIGNED = "div_unsigned": Lanewise, Apply(DivUnsigned);
    /// Takes the greater, element by element.
    MAX = "max": Lanewise, Apply(Max);
    /// Takes the lesser, element by element.
    MIN = "min": Lanewise, Apply(Min);
    /// Raises to a power, element by element.
    POWF = "powf": Lanewise, Apply(Pow);
    /// Chooses by a condition, element by element.
    SELECT = "select": Lanewise, Apply(Select);
    /// Sums products over the loops that its output lacks.
    CONTRACT = "contract": Contraction, MulAdd;
    /// Multiplies matrices.
    MATMUL = "matmul": Matmul("mnK", "m K, K n, m n"), MulAdd;
    /// Multiplies a batch of matrices.
    BATCH_MATMUL = "batch_matmul": Matmul("bmnK", "b m K, b K n, b m n"), MulAdd;
    /// Sums the products of a batch of matrices.
    BATCH_REDUCE_MATMUL = "batch_reduce_matmul": Matmul("BmnK", "B m K, B K n, m n"), MulAdd;
    /// Multiplies matrices that have zero points.
    QUANTIZED_MATMUL = "quantized_matmul": Fixed("mnK", "m K, K n,,, m n"), Quantized;
    /// Multiplies a batch of matrices that have zero points.
    QUANTIZED_BATCH_MATMUL = "quantized_batch_matmul": Fixed("bmnK", "b m K, b K n,,, b m n"), Quantized;
    /// Multiplies tiled matrices, of which the second is transposed.
    MMT4D = "mmt4d": Fixed("mnKijL", "m K i L, n K j L, m n i j"), MulAdd;
    /// Multiplies a batch of tiled matrices, of which the second is transposed.
    BATCH_MMT4D = "batch_mmt4d": Fixed("bmnKijL", "b m K i L, b n K j L, b m n i j"), MulAdd;
    /// Multiplies a matrix by a vector.
    MATVEC = "matvec": Fixed("mK", "m K, K, m"), MulAdd;
    /// Multiplies a vector by a matrix.
    VECMAT = "vecmat": Fixed("nK", "K, K n, n"), MulAdd;
    /// Multiplies a batch of matrices by vectors.
    BATCH_MATVEC = "batch_matvec": Fixed("bmK", "b m K, b K, b m"), MulAdd;
    /// Multiplies a batch of vectors by matrices.
    BATCH_VECMAT = "batch_vecmat": Fixed("bnK", "b K, b K n, b n"), MulAdd;
    /// The dot product of two vectors.
    DOT = "dot": Fixed("K", "K, K,"), MulAdd;
    /// A convolution in one dimension, without channels.
    CONV_1D = "conv_1d": Fixed("wX", "wX, X, w"), MulAdd;
    /// A convolution in two dimensions, without channels.
    CONV_2D = "conv_2d": Fixed("hwYX", "hY wX, Y X, h w"), MulAdd;
    /// A convolution in three dimensions, without channels.
    CONV_3D = "conv_3d": Fixed("dhwZYX", "dZ hY wX, Z Y X, d h w"), MulAdd;
    /// A convolution of an NWC input with the filter layout WCF.
    CONV_1D_NWC_WCF = "conv_1d_nwc_wcf": Window("nwfXC", "n wX C, X C f, n w f"), MulAdd;
    /// A convolution of an NCW input with the filter layout FCW.
    CONV_1D_NCW_FCW = "conv_1d_ncw_fcw": Window("nfwCX", "n C wX, f C X, n f w"), MulAdd;
    /// A convolution of an NHWC input with the filter layout HWCF.
    CONV_2D_NHWC_HWCF = "conv_2d_nhwc_hwcf": Window("nhwfYXC", "n hY wX C, Y X C f, n h w f"), MulAdd;
    /// A convolution of an NHWC input with the filter layout HWCF, with zero points.
    CONV_2D_NHWC_HWCF_Q = "conv_2d_nhwc_hwcf_q": Window("nhwfYXC", "n hY wX C, Y X C f,,, n h w f"), Quantized;
    /// A convolution of an NHWC input with the filter layout FHWC.
    CONV_2D_NHWC_FHWC = "conv_2d_nhwc_fhwc": Window("nhwfYXC", "n hY wX C, f Y X C, n h w f"), MulAdd;
    /// A convolution of an NHWC input with the filter layout FHWC, with zero points.
    CONV_2D_NHWC_FHWC_Q = "conv_2d_nhwc_fhwc_q": Window("nhwfYXC", "n hY wX C, f Y X C,,, n h w f"), Quantized;
    /// A convolution of an NCHW input with the filter layout FCHW.
    CONV_2D_NCHW_FCHW = "conv_2d_nchw_fchw": Window("nfhwCYX", "n C hY wX, f C Y X, n f h w"), MulAdd;
    /// A convolution of an NCHW input with the filter layout FCHW, with zero points.
    CONV_2D_NCHW_FCHW_Q = "conv_2d_nchw_fchw_q": Window("nfhwCYX", "n C hY wX, f C Y X,,, n f h w"), Quantized;
    /// A grouped convolution of an NGCHW input with the filter layout FGCHW.
    CONV_2D_NGCHW_FGCHW = "conv_2d_ngchw_fgchw": Window("ngfhwCYX", "n g C hY wX, f g C Y X, n g f h w"), MulAdd;
    /// A grouped convolution of an NGCHW input with the filter layout GFCHW.
    CONV_2D_NGCHW_GFCHW = "conv_2d_ngchw_gfchw": Window("ngfhwCYX", "n g C hY wX, g f C Y X, n g f h w"), MulAdd;
    /// A grouped convolution of an NGCHW input with the filter layout GFCHW, with zero points.
    CONV_2D_NGCHW_GFCHW_Q = "conv_2d_ngchw_gfchw_q": Window("ngfhwCYX", "n g C hY wX, g f C Y X,,, n g f h w"), Quantized;
    /// A grouped convolution of an NHWGC input with the filter layout GFHWC.
    CONV_2D_NHWGC_GFHWC = "conv_2d_nhwgc_gfhwc": Window("nhwgfYXC", "n hY wX g C, g f Y X C, n h w g f"), MulAdd;
    /// A grouped convolution of an NHWGC input with the filter layout GFHWC, with zero points.
    CONV_2D_NHWGC_GFHWC_Q = "conv_2d_nhwgc_gfhwc_q": Window("nhwgfYXC", "n hY wX g C, g f Y X C,,, n h w g f"), Quantized;
    /// A convolution of an NDHWC input with the filter layout DHWCF.
    CONV_3D_NDHWC_DHWCF = "conv_3d_ndhwc_dhwcf": Window("ndhwfZYXC", "n dZ hY wX C, Z Y X C f, n d h w f"), MulAdd;
    /// A convolution of an NDHWC input with the filter layout DHWCF, with zero points.
    CONV_3D_NDHWC_DHWCF_Q = "conv_3d_ndhwc_dhwcf_q": Window("ndhwfZYXC", "n dZ hY wX C, Z Y X C f,,, n d h w f"), Quantized;
    /// A convolution of an NCDHW input with the filter layout FCDHW.
    CONV_3D_NCDHW_FCDHW = "conv_3d_ncdhw_fcdhw": Window("nfdhwCZYX", "n C dZ hY wX, f C Z Y X, n f d h w"), MulAdd;
    /// A depthwise convolution of an NWC input with the filter layout WC.
    DEPTHWISE_CONV_1D_NWC_WC = "depthwise_conv_1d_nwc_wc": Window("nwcX", "n wX c, X c, n w c"), MulAdd;
    /// A depthwise convolution of an NCW input with the filter layout CW.
    DEPTHWISE_CONV_1D_NCW_CW = "depthwise_conv_1d_ncw_cw": Window("nwcX", "n c wX, c X, n c w"), MulAdd;
    /// A depthwise convolution of an NWC input with the filter layout WCM.
    DEPTHWISE_CONV_1D_NWC_WCM = "depthwise_conv_1d_nwc_wcm": Window("nwcmX", "n wX c, X c m, n w c m"), MulAdd;
    /// A depthwise convolution of an NHWC input with the filter layout HWC.
    DEPTHWISE_CONV_2D_NHWC_HWC = "depthwise_conv_2d_nhwc_hwc": Window("nhwcYX", "n hY wX c, Y X c, n h w c"), MulAdd;
    /// A depthwise convolution of an NHWC input with the filter layout HWC, with zero points.
    DEPTHWISE_CONV_2D_NHWC_HWC_Q = "depthwise_conv_2d_nhwc_hwc_q": Window("nhwcYX", "n hY wX c, Y X c,,, n h w c"), Quantized;
    /// A depthwise convolution of an NCHW input with the filter layout CHW.
    DEPTHWISE_CONV_2D_NCHW_CHW = "depthwise_conv_2d_nchw_chw": Window("nhwcYX", "n c hY wX, c Y X, n c h w"), MulAdd;
    /// A depthwise convolution of an NHWC input with the filter layout HWCM.
    DEPTHWISE_CONV_2D_NHWC_HWCM = "depthwise_conv_2d_nhwc_hwcm": Window("nhwcmYX", "n hY wX c, Y X c m, n h w c m"), MulAdd;
    /// A depthwise convolution of an NHWC input with the filter layout HWCM, with zero points.
    DEPTHWISE_CONV_2D_NHWC_HWCM_Q = "depthwise_conv_2d_nhwc_hwcm_q": Window("nhwcmYX", "n hY wX c, Y X c m,,, n h w c m"), Quantized;
    /// A depthwise convolution of an NDHWC input with the filter layout DHWC.
    DEPTHWISE_CONV_3D_NDHWC_DHWC = "depthwise_conv_3d_ndhwc_dhwc": Window("ndhwZYXc", "n dZ hY wX c, Z Y X c, n d h w c"), MulAdd;
    /// A depthwise convolution of an NCDHW input with the filter layout CDHW.
    DEPTHWISE_CONV_3D_NCDHW_CDHW = "depthwise_conv_3d_ncdhw_cdhw": Window("ndhwZYXc", "n c dZ hY wX, c Z Y X, n c d h w"), MulAdd;
    /// A depthwise convolution of an NDHWC input with the filter layout DHWCM.
    DEPTHWISE_CONV_3D_NDHWC_DHWCM = "depthwise_conv_3d_ndhwc_dhwcm": Window("ndhwmZYXc", "n dZ hY wX c, Z Y X c m, n d h w c m"), MulAdd;
    /// The sum of each window of an NWC input.
    POOLING_NWC_SUM = "pooling_nwc_sum": Window("nwcX", "n wX c, X, n w c"), Pool(Add);
    /// The maximum of each window of an NWC input.
    POOLING_NWC_MAX = "pooling_nwc_max": Window("nwcX", "n wX c, X, n w c"), Pool(Max);
    /// The unsigned maximum of each window of an NWC input.
    POOLING_NWC_MAX_UNSIGNED = "pooling_nwc_max_unsigned": Window("nwcX", "n wX c, X, n w c"), Pool(MaxUnsigned);
    /// The minimum of each window of an NWC input.
    POOLING_NWC_MIN = "pooling_nwc_min": Window("nwcX", "n wX c, X, n w c"), Pool(Min);
    /// The unsigned minimum of each window of an NWC input.
    POOLING_NWC_MIN_UNSIGNED = "pooling_nwc_min_unsigned": Window("nwcX", "n wX c, X, n w c"), Pool(MinUnsigned);
    /// The sum of each window of an NCW input.
    POOLING_NCW_SUM = "pooling_ncw_sum": Window("ncwX", "n c wX, X, n c w"), Pool(Add);
    /// The maximum of each window of an NCW input.
    POOLING_NCW_MAX = "pooling_ncw_max": Window("ncwX", "n c wX, X, n c w"), Pool(Max);
    /// The sum of each window of an NHWC input.
    POOLING_NHWC_SUM = "pooling_nhwc_sum": Window("nhwcYX", "n hY wX c, Y X, n h w c"), Pool(Add);
    /// The maximum of each window of an NHWC input.
    POOLING_NHWC_MAX = "pooling_nhwc_max": Window("nhwcYX", "n hY wX c, Y X, n h w c"), Pool(Max);
    /// The unsigned maximum of each window of an NHWC input.
    POOLING_NHWC_MAX_UNSIGNED = "pooling_nhwc_max_unsigned": Window("nhwcYX", "n hY wX c, Y X, n h w c"), Pool(MaxUnsigned);
    /// The minimum of each window of an NHWC input.
    POOLING_NHWC_MIN = "pooling_nhwc_min": Window("nhwcYX", "n hY wX c, Y X, n h w c"), Pool(Min);
    /// The unsigned minimum of each window of an NHWC input.
    POOLING_NHWC_MIN_UNSIGNED = "pooling_nhwc_min_unsigned": Window("nhwcYX", "n hY wX c, Y X, n h w c"), Pool(MinUnsigned);
    /// The sum of each window of an NCHW input.
    POOLING_NCHW_SUM = "pooling_nchw_sum": Window("nchwYX", "n c hY wX, Y X, n c h w"), Pool(Add);
    /// The maximum of each window of an NCHW input.
    POOLING_NCHW_MAX = "pooling_nchw_max": Window("nchwYX", "n c hY wX, Y X, n c h w"), Pool(Max);
    /// The sum of each window of an NDHWC input.
    POOLING_NDHWC_SUM = "pooling_ndhwc_sum": Window("ndhwcZYX", "n dZ hY wX c, Z Y X, n d h w c"), Pool(Add);
    /// The maximum of each window of an NDHWC input.
    POOLING_NDHWC_MAX = "pooling_ndhwc_max": Window("ndhwcZYX", "n dZ hY wX c, Z Y X, n d h w c"), Pool(Max);
    /// The minimum of each window of an NDHWC input.
    POOLING_NDHWC_MIN = "pooling_ndhwc_min": Window("ndhwcZYX", "n dZ hY wX c, Z Y X, n d h w c"), Pool(Min);
}
