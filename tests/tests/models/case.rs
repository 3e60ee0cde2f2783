//! A model with inputs, and the outputs that the interpreter gives for them.

use fastrand::Rng;
use spirula::eval::{Array, Datum, Interpreter};
use spirula::num::{Float, Int};
use spirula::{Context, DYNAMIC, Module, Type};
use spirula_run::Tensor;
use spirula_tests::interpreted::parse;
use spirula_tests::tensor_programs::Program;

/// The sizes of a tensor, and its elements.
pub(crate) type Numbers = (Vec<i64>, Vec<f64>);

pub(crate) struct Case {
    pub(crate) text: String,
    /// The type, the sizes and the elements of each.
    inputs: Vec<(String, Vec<i64>, Vec<Datum>)>,
    expected: Vec<Numbers>,
}

/// The text of `models/NAME.mlir`, with these in place of `$M`, `$N` and `$K`.
pub(crate) fn source(name: &str, sizes: [impl ToString; 3]) -> String {
    let text = std::fs::read_to_string(format!("tests/models/models/{name}.mlir")).unwrap();
    ["$M", "$N", "$K"].into_iter().zip(sizes).fold(text, |text, (name, size)| text.replace(name, &size.to_string()))
}

fn signature(module: &Module) -> (&[Type], &[Type]) {
    Interpreter::function_type(module, "main").unwrap().as_function(module.cx()).unwrap()
}

/// Floats from -1 to 1, and integers from 0 to 3.
fn random(cx: &Context, element: Type, rng: &mut Rng) -> Datum {
    match element.float_kind(cx) {
        Some(kind) => Float::from_f64(kind, 2.0 * rng.f64() - 1.0).into(),
        None => Int::new(element.int_width(cx).unwrap_or(64), rng.i64(0..4)).into(),
    }
}

fn number(datum: &Datum) -> f64 {
    datum.as_float().map_or_else(|| datum.as_int().unwrap().to_i64().unwrap() as f64, Float::to_f64)
}

/// The sizes and the elements of a value of this type.
fn unpack(cx: &Context, ty: Type, datum: &Datum) -> (Vec<i64>, Vec<Datum>) {
    let (shape, elements) = match datum {
        Datum::Array(array) => (array.sizes().to_vec(), array.elements().unwrap()),
        _ => (ty.shape(cx).unwrap_or_default().to_vec(), datum.clone()),
    };
    let count = shape.iter().product::<i64>() as usize;
    (shape, elements.lanes(count).cloned().collect())
}

impl Case {
    /// The model `name` with static sizes, and with dynamic ones that the inputs give the same values.
    pub(crate) fn both(name: &str, sizes: [i64; 3]) -> [Self; 2] {
        let fixed = Self::new(source(name, sizes));
        let dynamic =
            Self { text: source(name, ["?"; 3]), inputs: fixed.inputs.clone(), expected: fixed.expected.clone() };
        [fixed, dynamic]
    }

    /// A model with static sizes, on random inputs.
    pub(crate) fn new(text: String) -> Self {
        let mut rng = Rng::with_seed(1);
        Self::with_arguments(text, |cx, types| {
            let argument = |ty: &Type| {
                let count = ty.shape(cx).unwrap().iter().product();
                Datum::list((0..count).map(|_| random(cx, ty.element(cx), &mut rng)).collect())
            };
            types.iter().map(argument).collect()
        })
    }

    pub(crate) fn random(seed: u64) -> Self {
        let program = Program::new(seed);
        // A model's sizes cannot come from the value of an argument.
        let text = program.text.replace("@f(%zero", "@main(%unused").replacen(
            "{\n",
            "{\n%zero = arith.constant 0 : index\n",
            1,
        );
        Self::with_arguments(text, |cx, types| program.arguments(cx, types))
    }

    fn with_arguments(text: String, arguments: impl FnOnce(&Context, &[Type]) -> Vec<Datum>) -> Self {
        let module = parse(&text);
        let (cx, (types, _)) = (module.cx(), signature(&module));
        let input = |(&ty, datum): (&Type, Datum)| {
            let (shape, elements) = unpack(cx, ty, &datum);
            (cx.display(ty.element(cx)).to_string(), shape, elements)
        };
        let inputs = types.iter().zip(arguments(cx, types)).map(input).collect();
        let mut case = Self { text, inputs, expected: Vec::new() };
        case.expected = case.interpret(&module);
        case
    }

    pub(crate) fn interpret(&self, module: &Module) -> Vec<Numbers> {
        let (cx, (parameters, results)) = (module.cx(), signature(module));
        let argument = |(ty, (_, shape, elements)): (&Type, &(String, Vec<i64>, Vec<Datum>))| {
            let list = Datum::list(elements.clone());
            let is_dynamic = ty.shape(cx).is_some_and(|sizes| sizes.contains(&DYNAMIC));
            if is_dynamic { Array::tensor(shape, list).unwrap().into() } else { list }
        };
        let arguments = Vec::from_iter(parameters.iter().zip(&self.inputs).map(argument));
        let values = Interpreter::default().run(module, "main", &arguments);
        let values = values.unwrap_or_else(|halt| panic!("{halt}\n{module}"));
        let outputs = results.iter().zip(&values).map(|(&ty, value)| unpack(cx, ty, value));
        outputs.map(|(shape, elements)| (shape, elements.iter().map(number).collect())).collect()
    }

    /// The inputs, for a device.
    pub(crate) fn tensors(&self) -> Vec<Tensor<'static>> {
        let tensor = |(ty, shape, elements): &(String, Vec<i64>, Vec<Datum>)| {
            let mut bytes = Vec::new();
            for element in elements {
                let bits = element.as_float().map_or_else(|| element.as_int().unwrap().clone(), Float::to_bit_pattern);
                bits.write_le_bytes(&mut bytes);
            }
            let element = serde_json::from_value(ty.replace("index", "i64").into()).unwrap();
            Tensor { element, shape: shape.iter().map(|&size| size as u64).collect(), bytes: bytes.into() }
        };
        self.inputs.iter().map(tensor).collect()
    }

    #[track_caller]
    pub(crate) fn assert_tensors(&self, outputs: &[Tensor], how: &str) {
        let cx = Context::new([]);
        let numbers = |tensor: &Tensor| {
            let ty = spirula::text::parse_type(&cx, &tensor.element.to_string()).unwrap();
            let elements = tensor.bytes.chunks(tensor.element.bytes() as usize);
            let elements = elements.map(|bytes| number(&Datum::from_bytes(&cx, ty, bytes, 1).unwrap()));
            (tensor.shape.iter().map(|&size| size as i64).collect(), elements.collect())
        };
        self.assert_outputs(&Vec::from_iter(outputs.iter().map(numbers)), how);
    }

    /// Regrouped sums of floats may differ a little. A wrong integer differs by more.
    #[track_caller]
    pub(crate) fn assert_outputs(&self, outputs: &[Numbers], how: &str) {
        assert_eq!(outputs.len(), self.expected.len());
        for (number, (got, wanted)) in outputs.iter().zip(&self.expected).enumerate() {
            let is_near = |(&a, &b): (&f64, &f64)| a == b || (a - b).abs() < 1e-4 || (a.is_nan() && b.is_nan());
            let agrees = got.0 == wanted.0 && got.1.len() == wanted.1.len() && got.1.iter().zip(&wanted.1).all(is_near);
            assert!(agrees, "{how}: output {number} is\n{got:?}, not\n{wanted:?}\n{}", self.text);
        }
    }
}
