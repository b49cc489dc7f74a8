// Writes the API reference from the doc comments in dist/*.d.ts, and fails if a comment is missing or has a broken link.
//
//   node scripts/reference.js [--out folder] [--check]
//
// With --check it writes nothing. It reads the declarations and not lib/, because they hold just what users can see.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { parseArgs } from 'node:util';
import { Application, Converter, ReflectionFlag, ReflectionKind, TSConfigReader } from 'typedoc';
import { load as loadMarkdown, MarkdownTheme } from 'typedoc-plugin-markdown';

/** @import { Comment, Context, DeclarationReflection, ProjectReflection, Reflection } from 'typedoc' */

const ROOT = join(import.meta.dirname, '..');
const DIST = join(ROOT, 'dist');

/** The headings of the index, each with the folders of lib/ whose exports it lists. */
const TOPICS = {
  'Game loop': ['loop'],
  'Game clocks and timers': ['game-clock', 'base'],
  Saving: ['saves'],
  Motion: ['motion'],
  Coroutines: ['coroutine'],
  'Real time and sleeping': ['clock', 'platform'],
  'Network clocks and recorded values': ['sync', 'history'],
  Lockstep: ['lockstep'],
  Profiler: ['profile', 'hitches', 'overlay'],
  Workers: ['workers'],
  'Timer wheel': ['wheel'],
};

/** Leaves out what only repeats a signature, and says on each page where its export is imported from. */
class PlainTheme extends MarkdownTheme {
  /** @override @type {MarkdownTheme['getRenderContext']} */
  getRenderContext(page) {
    const context = super.getRenderContext(page);
    const { partials } = context;
    const model = /** @type {Reflection} */ (page.model);
    for (const part of /** @type {const} */ (['signatureReturns', 'inheritance', 'hierarchy', 'sources']))
      partials[part] = () => '';
    // The members of an object such as `fixed` are listed below its title, so the title does not spell them out.
    const { declarationTitle } = partials;
    partials.declarationTitle = (each) =>
      each === model && each.type?.type === 'reflection' && each.type.declaration.children
        ? ''
        : declarationTitle(each);
    partials.breadcrumbs = () =>
      `[API reference](${context.relativeURL('README.md')}) / \`${specifierOf(model.parent ?? model)}\``;
    return context;
  }
}

/** @param {Reflection} module @returns {string} What a program imports, such as "tickwright/sync". */
function specifierOf({ name }) {
  return name === 'tickwright' ? name : `tickwright/${name}`;
}

/** @param {ProjectReflection} project @returns {DeclarationReflection[]} */
function exportsOf(project) {
  return (project.children ?? []).flatMap((module) => module.children ?? []);
}

/** @param {Reflection} reflection @returns {Comment | undefined} */
function commentOf(reflection) {
  if (!reflection.isDeclaration()) return reflection.comment;
  return reflection.comment ?? reflection.getAllSignatures().find(({ comment }) => comment)?.comment;
}

/**
 * Names each module after its entry point, and shows accessors as the properties that they are to a user.
 * @param {Context} context
 */
function simplify({ project }) {
  for (const module of project.children ?? []) module.name = module.name.replace(/^index$/, 'tickwright');
  for (const each of exportsOf(project)) {
    // TypeDoc lists the members of an object, but not those of a `Readonly<…>` one.
    if (each.type?.type === 'reference' && each.type.name === 'Readonly')
      each.type = each.type.typeArguments?.[0];
  }
  for (const member of project.getReflectionsByKind(ReflectionKind.ClassMember)) {
    if (!member.isDeclaration()) continue;
    // "Implements Disposable" already says this.
    if (/^\[(asyncD|d)ispose]$/.test(member.name) && !commentOf(member)) project.removeReflection(member);
    const { getSignature, setSignature } = member;
    if (!getSignature) continue;
    member.kind = ReflectionKind.Property;
    member.comment = commentOf(member);
    member.type = setSignature?.parameters?.[0].type ?? getSignature.type;
    member.flags.setFlag(ReflectionFlag.Readonly, !setSignature);
    project.removeReflection(getSignature);
    if (setSignature) project.removeReflection(setSignature);
  }
}

/**
 * Makes a link of each `Name` and `Class.member` in a comment. Only names with a capital are linked, because a word
 * such as `now` or `to` may also be a member or a parameter.
 * @param {ProjectReflection} project
 */
function linkNames(project) {
  const byName = new Map(exportsOf(project).map((each) => [each.name, each]));
  for (const reflection of Object.values(project.reflections)) {
    const { comment } = reflection;
    if (!comment) continue;
    comment.summary = comment.summary.map((part) => {
      const [, name, member] =
        (part.kind === 'code' && part.text.match(/^`(\w*[A-Z]\w*)(?:\.(\w+))?`$/)) || [];
      const target = member ? byName.get(name)?.getChildByName(member) : byName.get(name);
      if (!target || `${reflection.getFullName()}.`.startsWith(`${target.getFullName()}.`)) return part;
      return { kind: 'inline-tag', tag: '@linkcode', text: part.text.slice(1, -1), target };
    });
  }
}

/** @param {ProjectReflection} project @returns {string[]} The exports and their members that have no comment. */
function uncommented(project) {
  return exportsOf(project)
    .flatMap((each) => [
      each,
      ...((each.type?.type === 'reflection' ? each.type.declaration : each).children ?? []),
    ])
    .filter((each) => !commentOf(each) && !each.inheritedFrom && each.sources?.length)
    .map((each) => `${each.sources?.[0].fileName}: ${each.getFriendlyFullName()} has no doc comment`);
}

/** @param {DeclarationReflection} reflection @returns {string} The folder of lib/ that declares it. */
function folderOf({ sources = [] }) {
  return relative(DIST, sources[0].fullFileName).split(/[\\/]/)[0];
}

/** @param {ProjectReflection} project @param {(reflection: Reflection) => string} urlOf @returns {string} */
function indexPage(project, urlOf) {
  const sorted = exportsOf(project).sort((a, b) => a.kind - b.kind || a.name.localeCompare(b.name, 'en'));
  const unlisted = sorted.find((each) => !Object.values(TOPICS).flat().includes(folderOf(each)));
  if (unlisted) throw new Error(`Add lib/${folderOf(unlisted)} to TOPICS in scripts/reference.js`);

  /** @param {string} title @param {DeclarationReflection[]} rows @returns {string[]} */
  const table = (title, rows) => {
    if (rows.length === 0) return [];
    const lines = rows.map((each) => {
      const text = (commentOf(each)?.summary ?? [])
        .map(({ kind, text }) => (kind === 'inline-tag' ? `\`${text}\`` : text))
        .join('');
      const sentence = text
        .replace(/\s+/g, ' ')
        .split(/(?<=\.) /)[0]
        .replaceAll('|', '\\|');
      const entry = specifierOf(each.parent ?? each);
      const from = entry === 'tickwright' ? '' : ` in \`${entry}\``;
      return `| [\`${each.name}\`](${urlOf(each)})${from} | ${sentence} |`;
    });
    return [[`| ${title} | Summary |`, '| --- | --- |', ...lines].join('\n')];
  };
  const sections = Object.entries(TOPICS).flatMap(([title, folders]) => {
    const all = sorted.filter((each) => folders.includes(folderOf(each)));
    const classes = all.filter((each) => each.kindOf(ReflectionKind.Class));
    const functions = all.filter((each) => each.kindOf(ReflectionKind.Function | ReflectionKind.Variable));
    const types = all.filter((each) => each.kindOf(ReflectionKind.Interface | ReflectionKind.TypeAlias));
    return [`## ${title}`, ...table('Name', [...classes, ...functions]), ...table('Type', types)];
  });
  const contents = Object.keys(TOPICS).map(
    (title) => `- [${title}](#${title.toLowerCase().replaceAll(' ', '-')})`,
  );
  const opening =
    'Import each name from `tickwright`, unless its row names another entry point. Times are in milliseconds, unless a page\n' +
    'says otherwise. If you are new to tickwright, start with the [guides](../../README.md).';
  return `${['# API reference', opening, contents.join('\n'), ...sections].join('\n\n')}\n`;
}

const { values } = parseArgs({
  options: { out: { type: 'string', default: join(ROOT, 'docs/reference/api') }, check: { type: 'boolean' } },
});
const { exports } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const entryPoints = Object.values(exports).flatMap((entry) => entry.node?.replace(/\.js$/, '.d.ts') ?? []);

const options = {
  plugin: [loadMarkdown],
  entryPoints,
  tsconfig: join(ROOT, 'scripts/tsconfig.reference.json'),
  out: values.out,
  theme: 'plain',
  readme: 'none',
  logLevel: /** @type {const} */ ('Warn'),
  disableGit: true,
  sourceLinkTemplate: '{path}', // TypeDoc asks for one. The theme shows no sources.
  excludeExternals: true,
  externalPattern: ['**/node_modules/**'],
  sort: /** @type {['source-order']} */ (['source-order']),
  validation: { notExported: false, invalidLink: true },
  hidePageHeader: true,
  expandParameters: true,
  expandObjects: true,
  parametersFormat: 'none',
};
const app = await Application.bootstrapWithPlugins(options, [new TSConfigReader()]);
app.renderer.defineTheme('plain', PlainTheme);
app.converter.on(Converter.EVENT_RESOLVE_BEGIN, simplify);
const project = await app.convert();
if (!project) process.exit(1);
app.validate(project);
for (const problem of uncommented(project)) app.logger.warn(problem);

if (!values.check) {
  linkNames(project);
  // One index by topic takes the place of TypeDoc's index of each entry point.
  app.renderer.postRenderAsyncJobs.push(async () => {
    const urlOf = (/** @type {Reflection} */ each) => app.renderer.router?.getFullUrl(each) ?? '';
    for (const module of project.children ?? []) rmSync(join(values.out, urlOf(module)));
    writeFileSync(join(values.out, 'README.md'), indexPage(project, urlOf));
  });
  await app.generateOutputs(project);
}
if (app.logger.hasErrors() || app.logger.hasWarnings()) process.exitCode = 1;
