require('reflect-metadata');
const { Module } = require('@nestjs/common');
const { NestFactory } = require('@nestjs/core');
const { AmqpConnection, RabbitMQModule, RabbitSubscribe } = require('@golevelup/nestjs-rabbitmq');

const types = ['direct', 'topic', 'fanout', 'headers'];
const sent = new Map();
let application;

// The decorators are applied by hand, as TypeScript would.
const providers = types.map((type) => {
  class Jobs {
    handle(_, { fields: { exchange } }) {
      console.log(`${exchange} after ${Date.now() - sent.get(exchange)} ms`);
      sent.delete(exchange);
      if (sent.size === 0) setImmediate(() => application.close());
    }
  }
  const subscribe = RabbitSubscribe({
    exchange: `nest.${type}`,
    routingKey: type === 'topic' ? 'job.*' : 'job.mail',
    queue: `nest.${type}`,
    queueOptions: { bindQueueArguments: { job: 'mail' } },
  });
  Reflect.decorate([subscribe], Jobs.prototype, 'handle', Object.getOwnPropertyDescriptor(Jobs.prototype, 'handle'));
  return Jobs;
});

class Application {}
Module({
  providers,
  imports: [
    RabbitMQModule.forRoot({
      uri: process.env.AMQP_URL,
      connectionInitOptions: { timeout: 60_000 },
      exchanges: types.map((type) => ({
        name: `nest.${type}`,
        type: 'x-delayed-message',
        options: { arguments: { 'x-delayed-type': type } },
      })),
    }),
  ],
})(Application);

async function main() {
  application = await NestFactory.createApplicationContext(Application, { logger: ['error', 'warn'] });
  for (const type of types) {
    sent.set(`nest.${type}`, Date.now());
    application.get(AmqpConnection).publish(`nest.${type}`, 'job.mail', { hello: 1 }, { headers: { 'x-delay': 1000, job: 'mail' } });
  }
}

main();
