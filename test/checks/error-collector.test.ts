import { expect, test } from 'vitest';
import { ErrorCollector } from '../../lib/checks/error-collector.js';

const throwing = (error) => () => {
  throw error;
};

test('errors wait for a flush or the end of an operation', () => {
  const log = [];
  const errors = new ErrorCollector((error) => log.push(error));
  errors.collect(() => {
    errors.collect(() => errors.guard(throwing('a')));
    errors.report('b', (error) => log.push(`${error} to its own handler`));
    log.push('flush');
    errors.flush();
    errors.report('c');
    log.push('end');
  });
  expect(log).toEqual(['a', 'flush', 'b to its own handler', 'end', 'c']);
});

test('with no handler, one error is rethrown as it is and several together', () => {
  const errors = new ErrorCollector();
  const [a, b] = [new Error('a'), new Error('b')];
  expect(() => errors.report(a)).toThrow(a);
  expect(() => errors.collect(() => [a, b].map((error) => errors.report(error)))).toThrow(
    expect.objectContaining({ errors: [a, b] }),
  );
});

test('an operation that throws does not leave later errors waiting', () => {
  const log = [];
  const errors = new ErrorCollector((error) => log.push(error));
  expect(() => errors.collect(throwing(new Error('own')))).toThrow('own');
  errors.report('later');
  expect(log).toEqual(['later']);
});
