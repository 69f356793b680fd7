// Publishes one message for each delay among the arguments, in the type that amqplib picks for it.
const amqp = require('amqplib');

async function main() {
  const connection = await amqp.connect(process.env.AMQP_URL);
  const channel = await connection.createConfirmChannel();
  const [end, ...delays] = process.argv.slice(2);
  for (const delay of delays) {
    channel.publish('embargo.intake', 'numbers', Buffer.alloc(0), {
      messageId: `node-${delay}`,
      headers: { 'x-delay': Number(delay), 'x-visible-to': Number(end) },
    });
  }
  await channel.waitForConfirms();
  await connection.close();
}

main();
