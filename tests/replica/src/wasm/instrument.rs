//! Adds metering to a module, and exports what the replica must reach.
//!
//! Everything new goes at the end of its section, so no index in the module changes.

use anyhow::{Result, ensure};
use wasm_encoder::{ConstExpr, Encode, ExportKind, GlobalType, MemoryType, RawSection, ValType};
use wasmparser::{BinaryReader, Parser, Payload, TypeRef};

use super::metering::{self, Meter};
use super::width::Width;

pub const HEAP: &str = "replica heap";
pub const MARKS: &str = "replica marks";
pub const BUDGET: &str = "replica budget";
pub const TABLE: &str = "replica table";
/// The start function becomes an export, so that it runs metered and only when installing.
pub const START: &str = "replica start";
pub const GLOBAL_PREFIX: &str = "replica global ";

const TYPES: u8 = 1;
const FUNCTIONS: u8 = 3;
const MEMORIES: u8 = 5;
const GLOBALS: u8 = 6;
const EXPORTS: u8 = 7;
const START_FUNCTION: u8 = 8;
const CODE: u8 = 10;
const SECTION_ORDER: [u8; 11] = [1, 2, 3, 4, 5, 6, 7, 9, 12, 10, 11];

/// A section's item count and the items' bytes.
#[derive(Default)]
struct Section {
    count: u32,
    items: Vec<u8>,
}

impl Section {
    /// Returns the position of the new item.
    fn push(&mut self, parts: &[&dyn Encode]) -> u32 {
        parts.iter().for_each(|part| part.encode(&mut self.items));
        self.count += 1;
        self.count - 1
    }
}

/// The parameters of a function that meters `memory.copy`, `memory.fill` or `memory.init`.
struct BulkSignature([ValType; 3]);

impl Encode for BulkSignature {
    fn encode(&self, sink: &mut Vec<u8>) {
        sink.push(0x60);
        self.0[..].encode(sink);
        sink.push(0);
    }
}

/// `wasm` must be valid.
pub fn instrument(wasm: &[u8], width: Width) -> Result<Vec<u8>> {
    let mut sections: [Section; 14] = Default::default();
    let mut exports = Vec::new();
    let mut imported_functions = 0;
    let (mut arities, mut signatures, mut bodies) = (Vec::new(), Vec::new(), Vec::new());

    for payload in Parser::new(0).parse_all(wasm) {
        let payload = payload?;
        let copied = |(id, _): &(u8, _)| ![0, START_FUNCTION, CODE].contains(id);
        if let Some((id, range)) = payload.as_section().filter(copied) {
            ensure!(SECTION_ORDER.contains(&id), "wasm section {id}");
            let mut reader = BinaryReader::new(&wasm[range], 0);
            let count = reader.read_var_u32()?;
            let items = reader.read_bytes(reader.bytes_remaining())?.to_vec();
            sections[usize::from(id)] = Section { count, items };
        }
        match payload {
            Payload::TypeSection(types) => {
                for signature in types.into_iter_err_on_gc_types() {
                    arities.push(signature?.params().len() as u32);
                }
            }
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    ensure!(matches!(import?.ty, TypeRef::Func(_)), "importing a non-function");
                    imported_functions += 1;
                }
            }
            Payload::FunctionSection(functions) => {
                signatures = functions.into_iter().collect::<Result<_, _>>()?;
            }
            Payload::TableSection(tables) if tables.count() > 0 => {
                exports.push((TABLE.to_owned(), ExportKind::Table, 0));
            }
            Payload::MemorySection(memories) => ensure!(memories.count() <= 1, "several memories"),
            Payload::StartSection { func, .. } => {
                exports.push((START.to_owned(), ExportKind::Func, func))
            }
            Payload::GlobalSection(globals) => {
                for (index, global) in (0..).zip(globals) {
                    if global?.ty.mutable {
                        let name = format!("{GLOBAL_PREFIX}{index}");
                        exports.push((name, ExportKind::Global, index));
                    }
                }
            }
            Payload::CodeSectionEntry(body) => bodies.push(body),
            _ => {}
        }
    }

    let mut append = |id: u8, parts: &[&dyn Encode]| sections[usize::from(id)].push(parts);
    let marks = fixed_memory(metering::MARK_PAGES);
    // In a module with no memory, the first one added stands for its heap.
    while append(MEMORIES, &[&marks]) < metering::MARKS_MEMORY {}
    let counter = GlobalType { val_type: ValType::I64, mutable: true, shared: false };
    let address = width.address_type();
    let copy_signature = append(TYPES, &[&BulkSignature([address; 3])]);
    let fill_signature = append(TYPES, &[&BulkSignature([address, ValType::I32, address])]);
    let meter = Meter {
        width,
        budget: append(GLOBALS, &[&counter, &ConstExpr::i64_const(0)]),
        copy: imported_functions + append(FUNCTIONS, &[&copy_signature]),
        fill: imported_functions + append(FUNCTIONS, &[&fill_signature]),
        after_init: imported_functions + append(FUNCTIONS, &[&fill_signature]),
    };
    for (body, signature) in bodies.iter().zip(signatures) {
        append(CODE, &[&meter.rewrite(wasm, body, arities[signature as usize])?]);
    }
    append(CODE, &[&meter.copy_function()]);
    append(CODE, &[&meter.fill_function()]);
    append(CODE, &[&meter.after_init_function()]);

    exports.push((HEAP.to_owned(), ExportKind::Memory, 0));
    exports.push((MARKS.to_owned(), ExportKind::Memory, metering::MARKS_MEMORY));
    exports.push((BUDGET.to_owned(), ExportKind::Global, meter.budget));
    for (name, kind, index) in exports {
        append(EXPORTS, &[&name.as_str(), &kind, &index]);
    }
    Ok(assemble(&sections))
}

fn fixed_memory(pages: u64) -> MemoryType {
    MemoryType {
        minimum: pages,
        maximum: Some(pages),
        memory64: false,
        shared: false,
        page_size_log2: None,
    }
}

fn assemble(sections: &[Section]) -> Vec<u8> {
    let mut module = wasm_encoder::Module::new();
    for id in SECTION_ORDER {
        let Section { count, items } = &sections[usize::from(id)];
        if *count > 0 {
            let mut data = Vec::new();
            count.encode(&mut data);
            data.extend(items);
            module.section(&RawSection { id, data: &data });
        }
    }
    module.finish()
}
