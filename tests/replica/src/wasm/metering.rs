//! Rewrites function bodies to count instructions and to mark the heap pages that they touch.
//!
//! Each straight run of code subtracts its weight from a global budget. Each load or store sets
//! its page's byte in a second memory, which takes no branch and no call.

use anyhow::{Result, bail};
use wasm_encoder::reencode::{Reencode, RoundtripReencoder};
use wasm_encoder::{BlockType, Function, InstructionSink, MemArg, ValType};
use wasmparser::{BinaryReader, FunctionBody, Operator};

use super::width::Width;

pub const MARKS_MEMORY: u32 = 1;
/// A power of two that covers the pages of the largest heap.
pub const MARKED_PAGES: usize = 1 << 17;
pub const MARK_PAGES: u64 = (2 * MARKED_PAGES as u64) >> 16;
/// Where the marks memory keeps a byte for each heap page that was read, and for each written.
pub const READ_MARKS: usize = 0;
pub const WRITE_MARKS: usize = MARKED_PAGES;
/// Only the page where an access starts is marked, so a store may spill this far into the next.
pub const WIDEST_STORE: usize = 16;

/// Locals added to each function to hold a store's value, in the order of the store opcodes.
const SCRATCH: [ValType; 5] =
    [ValType::I32, ValType::I64, ValType::F32, ValType::F64, ValType::V128];

/// The indices of what the instrumenter has added to the module.
pub struct Meter {
    pub width: Width,
    pub budget: u32,
    pub copy: u32,
    pub fill: u32,
    pub after_init: u32,
}

struct Access {
    marks: usize,
    offset: u64,
    /// The type, as a position in `SCRATCH`, of the operand that lies above the address.
    operand: Option<u32>,
}

impl Meter {
    pub fn rewrite(&self, wasm: &[u8], body: &FunctionBody, arity: u32) -> Result<Function> {
        let mut locals = Vec::new();
        for group in body.get_locals_reader()? {
            let (count, kind) = group?;
            locals.push((count, RoundtripReencoder.val_type(kind)?));
        }
        let address = arity + locals.iter().map(|(count, _)| count).sum::<u32>();
        locals.push((1, self.width.address_type()));
        locals.extend(SCRATCH.map(|kind| (1, kind)));
        locals.push((1, ValType::I32));
        let mut function = Function::new(locals);

        // Entering a function costs 1. Code can only repeat through a call or a loop, so the
        // budget is checked there alone.
        let (mut run, mut run_weight, mut repeats) = (Vec::new(), 1, true);
        let mut operators = body.get_operators_reader()?;
        while !operators.eof() {
            let (operator, start) = operators.read_with_offset()?;
            let bytes = &wasm[start..operators.original_position()];
            run_weight += weight(&operator, bytes)?;
            if let Some(access) = heap_access(bytes)? {
                self.mark_access(&mut InstructionSink::new(&mut run), &access, address);
                // A 64-bit load or store also checks its bounds.
                run_weight += i64::from(self.width == Width::Bits64);
            }
            match operator {
                Operator::MemoryCopy { .. } => _ = InstructionSink::new(&mut run).call(self.copy),
                Operator::MemoryFill { .. } => _ = InstructionSink::new(&mut run).call(self.fill),
                Operator::MemoryInit { data_index, .. } => {
                    self.memory_init(&mut InstructionSink::new(&mut run), data_index, address);
                }
                _ => run.extend(bytes),
            }
            if ends_run(&operator) {
                self.charge(&mut function.instructions(), run_weight, repeats);
                function.raw(run.drain(..));
                (run_weight, repeats) = (0, matches!(operator, Operator::Loop { .. }));
            }
        }
        Ok(function)
    }

    fn charge(&self, code: &mut InstructionSink, weight: i64, check: bool) {
        if weight > 0 {
            code.global_get(self.budget).i64_const(weight).i64_sub().global_set(self.budget);
        }
        if check {
            code.global_get(self.budget).i64_const(0).i64_lt_s();
            code.if_(BlockType::Empty).unreachable().end();
        }
    }

    pub fn copy_function(&self) -> Function {
        self.bulk_function(|code| _ = code.memory_copy(0, 0), &[WRITE_MARKS, READ_MARKS])
    }

    pub fn fill_function(&self) -> Function {
        self.bulk_function(|code| _ = code.memory_fill(0), &[WRITE_MARKS])
    }

    /// `memory.init` names its segment, so it stays where it is, and this function follows it.
    pub fn after_init_function(&self) -> Function {
        self.bulk_function(|code| _ = code.drop().drop().drop(), &[WRITE_MARKS])
    }

    fn memory_init(&self, code: &mut InstructionSink, segment: u32, address: u32) {
        let (size, source) = (address + 1, address + 1 + SCRATCH.len() as u32);
        code.local_set(size).local_set(source).local_tee(address);
        code.local_get(source).local_get(size).memory_init(0, segment);
        code.local_get(address).local_get(source).local_get(size);
        if self.width == Width::Bits64 {
            code.i64_extend_i32_u();
        }
        code.call(self.after_init);
    }

    /// Does the operation, charges its bytes, and marks the range that each leading parameter starts.
    fn bulk_function(&self, operation: fn(&mut InstructionSink), ranges: &[usize]) -> Function {
        let (size, page, last_page) = (2, 3, 4);
        let get_as_i64 = |code: &mut InstructionSink, parameter| {
            code.local_get(parameter);
            if self.width == Width::Bits32 {
                code.i64_extend_i32_u();
            }
        };
        let mut function = Function::new([(2, ValType::I32)]);
        let code = &mut function.instructions();
        operation(code.local_get(0).local_get(1).local_get(size));
        get_as_i64(code, size);
        code.i64_eqz().br_if(0);
        get_as_i64(code.global_get(self.budget), size);
        code.i64_sub().global_set(self.budget);
        for (start, &marks) in (0..).zip(ranges) {
            get_as_i64(code, start);
            code.i64_const(16).i64_shr_u().i32_wrap_i64().local_set(page);
            get_as_i64(code, start);
            get_as_i64(code, size);
            code.i64_add().i64_const(1).i64_sub();
            code.i64_const(16).i64_shr_u().i32_wrap_i64().local_set(last_page);
            mark_page(code.loop_(BlockType::Empty).local_get(page), marks);
            code.local_get(page).i32_const(1).i32_add().local_tee(page);
            code.local_get(last_page).i32_le_u().br_if(0).end();
        }
        code.end();
        function
    }

    fn mark_access(&self, code: &mut InstructionSink, access: &Access, address: u32) {
        let operand = access.operand.map(|kind| address + 1 + kind);
        if let Some(operand) = operand {
            code.local_set(operand);
        }
        code.local_tee(address).local_get(address);
        match self.width {
            Width::Bits32 => {
                if access.offset > 0 {
                    code.i32_const((access.offset as u32).cast_signed()).i32_add();
                }
                code.i32_const(16).i32_shr_u();
            }
            Width::Bits64 => {
                code.i64_const(access.offset.cast_signed()).i64_add().i64_const(16).i64_shr_u();
                // An address beyond the marks is about to trap, and must not reach the other table.
                code.i32_wrap_i64().i32_const(MARKED_PAGES as i32 - 1).i32_and();
            }
        }
        mark_page(code, access.marks);
        if let Some(operand) = operand {
            code.local_get(operand);
        }
    }
}

fn mark_page(code: &mut InstructionSink, marks: usize) {
    code.i32_const(1).i32_store8(MemArg {
        offset: marks as u64,
        align: 0,
        memory_index: MARKS_MEMORY,
    });
}

fn heap_access(operator: &[u8]) -> Result<Option<Access>> {
    let mut reader = BinaryReader::new(operator, 0);
    let (marks, operand) = match reader.read_u8()? {
        0x28..=0x35 => (READ_MARKS, None),
        whole @ 0x36..=0x39 => (WRITE_MARKS, Some(u32::from(whole) - 0x36)),
        0x3a..=0x3b => (WRITE_MARKS, Some(0)),
        0x3c..=0x3e => (WRITE_MARKS, Some(1)),
        0xfd => match reader.read_var_u32()? {
            0..=10 | 92..=93 => (READ_MARKS, None),
            84..=87 => (READ_MARKS, Some(4)),
            11 | 88..=91 => (WRITE_MARKS, Some(4)),
            _ => return Ok(None),
        },
        _ => return Ok(None),
    };
    let _alignment = reader.read_var_u32()?;
    Ok(Some(Access { marks, offset: reader.read_var_u64()?, operand }))
}

fn ends_run(operator: &Operator) -> bool {
    use Operator::*;
    matches!(
        operator,
        Unreachable
            | Loop { .. }
            | If { .. }
            | Else
            | End
            | Br { .. }
            | BrIf { .. }
            | BrTable { .. }
            | Return
            | ReturnCall { .. }
            | ReturnCallIndirect { .. }
    )
}

fn weight(operator: &Operator, bytes: &[u8]) -> Result<i64> {
    use Operator::*;
    Ok(match operator {
        Block { .. } | Loop { .. } | Else | End => 0,
        If { .. } | Br { .. } | BrIf { .. } | BrTable { .. } => 2,
        GlobalGet { .. } | GlobalSet { .. } => 2,
        ReturnCall { .. } => 3,
        Call { .. } | TableGet { .. } => 5,
        CallIndirect { .. } => 10,
        I32DivS | I32DivU | I32RemS | I32RemU | I64DivS | I64DivU | I64RemS | I64RemU => 10,
        MemorySize { .. } => 20,
        ReturnCallIndirect { .. } => 60,
        MemoryCopy { .. } | MemoryFill { .. } | MemoryInit { .. } => 100,
        MemoryGrow { .. } => 300,
        F32Abs | F32Neg | F32Copysign | F64Abs | F64Neg | F64Copysign => 2,
        F32ConvertI32S | F32ConvertI64S | F64ConvertI32S | F64ConvertI64S => 3,
        F32ConvertI32U | F32ConvertI64U | F64ConvertI32U | F64ConvertI64U => 16,
        _ => match bytes {
            // Float comparisons; then float arithmetic and truncation.
            [0x5b..=0x66] => 3,
            [0x8d..=0xa5 | 0xa8..=0xab | 0xae..=0xb1] | [0xfc, 0..=7] => 20,
            // Changes to tables and segments, and atomics, which a trap would not undo.
            [0x26 | 0xfc | 0xfe, ..] => bail!("the operator {operator:?}"),
            _ => 1,
        },
    })
}
