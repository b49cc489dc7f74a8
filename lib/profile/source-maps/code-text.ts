import type { AnyNode, Class, Function as FunctionNode } from 'acorn';
import { checkRoom, load } from './map-files.js';

/** The beginning of a function, or of a class, which stands for its default constructor. Numbers are offsets. */
export interface Head {
  /** An `emptyArrow` has no parameters. */
  readonly kind: 'arrow' | 'emptyArrow' | 'function' | 'method' | 'class';
  /** Where it begins, with any modifiers and `export`. */
  readonly start: number;
  /** The position that V8 gives it: the "(" of its parameters, or the start of an arrow function or a class. */
  readonly position: number;
  /** Where its first parameter begins, or the first value in the body of an `emptyArrow`. */
  readonly first: number;
  /** Its own name, or that of the variable or property that it is assigned to. Undefined if that is computed. */
  readonly name: string | undefined;
  readonly nameAt: number | undefined;
}

/** A node of a syntax tree, with the fields that may name a function. `parent` is set here. */
type Node = AnyNode & Fields;
interface Fields extends Partial<Record<'parent' | 'id' | 'key' | 'left' | 'property', Node>> {
  readonly typeParameters?: Node;
  readonly kind?: string;
  readonly method?: boolean;
  readonly computed?: boolean;
}

/** An upper estimate of a syntax tree's size, for each character of minified code. */
const BYTES_PER_CHARACTER = 100;
/** All of a Vue or Svelte component but the code in its script elements. */
const MARKUP = /(^\s*(?=<)|<\/script>).*?(<script\b(?:"[^"]*"|[^">])*>|$)/gs;

/** JavaScript or TypeScript, in which lines and columns count from 0. It is parsed when a function is asked for. */
export class CodeText {
  readonly #lineStarts = [0];
  #heads: Head[] | undefined;

  constructor(readonly text: string) {
    for (const end of text.matchAll(/\r\n|[\n\r\u2028\u2029]/g))
      this.#lineStarts.push(end.index + end[0].length);
  }

  /** In the order of their starts. Empty if the text is in another language. Throws a `MapProblem`. */
  get heads(): readonly Head[] {
    this.#heads ??= headsIn(this.text);
    return this.#heads;
  }

  /** The innermost function whose beginning includes `offset`. */
  headAt(offset: number): Head | undefined {
    return this.heads.findLast(({ start, first }) => start <= offset && offset <= first);
  }

  /** NaN if the text has no such place. */
  offsetOf(line: number, column: number): number {
    const offset = this.#lineStarts[line] + column;
    return offset < (this.#lineStarts[line + 1] ?? this.text.length + 1) ? offset : NaN;
  }

  positionOf(offset: number): [line: number, column: number] {
    const line = this.#lineStarts.findLastIndex((start) => start <= offset);
    return [line, offset - this.#lineStarts[line]];
  }
}

/** Returns the root of the syntax tree, or nothing if the text is not JavaScript, TypeScript or JSX. */
function parse(text: string): Node[] {
  checkRoom(BYTES_PER_CHARACTER * text.length);
  const [{ Parser }, { tsPlugin }] = [load('acorn'), load('@sveltejs/acorn-typescript')];
  const code = /^\s*</.test(text) ? text.replace(MARKUP, (part) => ';'.padEnd(part.length)) : text;
  const lenient = { allowImportExportEverywhere: true, allowAwaitOutsideFunction: true };
  for (const plugins of [[], [tsPlugin()], [tsPlugin({ jsx: true })]]) {
    try {
      return [Parser.extend(...plugins).parse(code, { ...lenient, ecmaVersion: 'latest', locations: true })];
    } catch {}
  }
  return [];
}

function headsIn(text: string): Head[] {
  const heads: Head[] = [];
  // The list grows in the loop. Recursion would overflow the stack in the long expressions of minified code.
  const nodes = parse(text);
  for (const node of nodes) {
    if (/^(Class|Function|ArrowFunction)(Declaration|Expression)$/.test(node.type))
      heads.push(headOf(node as Node & (FunctionNode | Class), node.parent as Node, text));
    for (const child of Object.values(node).flat())
      if (child?.type && child !== node.parent) nodes.push(Object.assign(child, { parent: node }));
  }
  return heads.sort((a, b) => a.start - b.start);
}

function headOf(node: Node & (FunctionNode | Class), parent: Node, text: string): Head {
  const prefix = parent.kind === 'get' || parent.kind === 'set' ? `${parent.kind} ` : '';
  const isMethod = parent.type === 'MethodDefinition' || parent.method === true || prefix !== '';
  const { start } = isMethod || parent.type.startsWith('Export') ? parent : node;
  const named = parent.kind === 'constructor' ? (parent.parent?.parent as Node) : node;
  const head = { ...nameOf(named, prefix), start, position: node.start };
  if (!('params' in node)) return { ...head, kind: 'class', first: node.start };
  const [parameter] = node.params;
  if (node.type === 'ArrowFunctionExpression') {
    const statement = node.body.type === 'BlockStatement' ? node.body.body[0] : undefined;
    const value = (statement?.type === 'ReturnStatement' ? statement.argument : statement) ?? node.body;
    return { ...head, kind: parameter ? 'arrow' : 'emptyArrow', first: (parameter ?? value).start };
  }
  const position = text.indexOf('(', (node.typeParameters ?? node.id)?.end ?? node.start);
  return { ...head, kind: isMethod ? 'method' : 'function', position, first: parameter?.start ?? position };
}

function nameOf(node: Node, prefix: string): Pick<Head, 'name' | 'nameAt'> {
  const { id, parent = node } = node;
  const isAssigned = !id && /^(VariableDeclarator|Assignment|Property|MethodDefinition)/.test(parent.type);
  const holder = !isAssigned ? node : parent.left?.type === 'MemberExpression' ? parent.left : parent;
  const word = holder.id ?? holder.key ?? holder.left ?? holder.property;
  if (!word) return { name: '(anonymous)', nameAt: undefined };
  if (word.type === 'Literal') return { name: prefix + word.value, nameAt: word.start };
  if (holder.computed || !('name' in word)) return { name: undefined, nameAt: word.start };
  return { name: prefix + (word.type === 'PrivateIdentifier' ? '#' : '') + word.name, nameAt: word.start };
}
